// `serve --kubernetes`. Nothing else loads the Kubernetes client.
import { gatewayResponder } from '../../serve/kubernetes/gateway';
import { PodTemplate } from '../../serve/kubernetes/pod-template';
import { PodSessions } from '../../serve/kubernetes/sessions';
import type { Responder } from '../../serve/responder';
import { UsageError, type Invocation } from '../invocation';

export interface GatewayOptions {
  kubernetes?: string;
  image?: string;
  podTemplate?: string;
  podIdle?: number;
  allowNet?: string[];
  maxSessions?: number;
  keep?: boolean;
  diskMib?: number;
  maxProcesses?: number;
  timeout?: number;
}

function templateFrom(options: GatewayOptions): PodTemplate {
  const { image, podTemplate, podIdle, diskMib, maxProcesses, timeout } = options;
  if (!image?.trim())
    throw new UsageError('--kubernetes needs --image.', 'Build one with deploy/Dockerfile, and name it.');
  if (options.allowNet)
    throw new UsageError(
      "--allow-net does not work with --kubernetes: the cluster decides a Pod's network.",
      'Allow the hosts in a NetworkPolicy.',
    );
  const passed = { 'pod-idle': podIdle, 'disk-mib': diskMib, 'max-processes': maxProcesses, timeout };
  const flags = Object.entries(passed).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${value}`,
  );
  const template = new PodTemplate({ image, file: podTemplate, flags });
  if (options.keep && !template.keepsFiles)
    throw new UsageError(
      '--keep needs a volume with --kubernetes: without one, files end with their Pod.',
      'Give --pod-template a persistent volume named workspace.',
    );
  return template;
}

export async function openGateway({
  options,
  output,
}: Invocation<GatewayOptions>): Promise<{ responder: Responder; close(this: void): void }> {
  const { kubernetes: namespace = '', maxSessions, keep } = options;
  if (!/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(namespace))
    throw new UsageError(`"${namespace}" cannot be a namespace.`, 'Give --kubernetes the name of one.');
  const sessions = new PodSessions({ namespace, template: templateFrom(options), maxSessions });
  if (options.workspace ?? options.tools)
    output.warn("With --kubernetes, sessions have the image's tools, and none from --workspace or --tools.");
  await sessions.check();
  return {
    responder: gatewayResponder({ sessions, keep, onWarning: output.warn }),
    close: () => sessions.close(),
  };
}
