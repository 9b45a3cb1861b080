import { installForSessions } from '../../serve/install';
import { DEFAULT_IDLE_SECONDS, IDLE_EXIT_CODE, POD_WORKSPACE } from '../../serve/kubernetes/pod-contract';
import { podRoutes } from '../../serve/kubernetes/pod-routes';
import { bracketed } from '../../serve/listen';
import { localResponder, ROUTES, type Responder } from '../../serve/responder';
import { SessionServer } from '../../serve/server';
import { EXIT, UsageError, type ExitCode, type Invocation } from '../invocation';
import { hostFrom, sayListening, tokenFrom } from '../listening';
import { limitsFrom } from '../options';
import type { GatewayOptions } from './serve-gateway';

/** How long a gateway that is told to stop lets calls finish. Kubernetes waits 30 s by default. */
const DRAIN_MS = 20_000;

interface ServeOptions extends GatewayOptions {
  port: number;
  host: string;
  token?: string;
  unconfined?: boolean;
  install?: boolean;
  inPod?: boolean;
}

/** Answers requests until `until` resolves. */
type Serve = (responder: Responder, until: (server: SessionServer) => Promise<unknown>) => Promise<void>;

function serverFor({ options, output }: Invocation<ServeOptions>): Serve {
  const host = hostFrom(options.host);
  const { token, made } = tokenFrom(options.token);
  return async (responder, until) => {
    const server = new SessionServer({ responder, token, onWarning: output.warn });
    try {
      const { address, port } = await server.listen(options.port, host);
      sayListening(output, `http://${bracketed(host)}:${port}`, address, { made });
      await until(server);
    } finally {
      await server.close();
    }
  };
}

async function serveHere(invocation: Invocation<ServeOptions>, serve: Serve): Promise<ExitCode> {
  const { options, output, signal } = invocation;
  const { inPod, podIdle = DEFAULT_IDLE_SECONDS } = options;
  const workspace = await invocation.workspace();
  const sessions = await workspace.newSessionManager({
    allow: { net: options.allowNet },
    unconfined: options.unconfined,
    maxSessions: options.maxSessions,
    keep: options.keep,
    diskMiB: options.diskMib,
    maxProcesses: options.maxProcesses,
    outerWorkspace: inPod ? POD_WORKSPACE : undefined,
  });
  const service = { sessions, timeoutMs: limitsFrom(options).timeoutMs, onWarning: output.warn };
  try {
    await sessions.start();
    await serve(localResponder(service, { ...ROUTES, ...(inPod && podRoutes()) }), ({ inFlight }) =>
      inPod ? inFlight.quietFor(podIdle * 1000, signal) : invocation.interrupted(),
    );
    return signal.aborted ? EXIT.ok : IDLE_EXIT_CODE;
  } finally {
    await sessions.stop();
  }
}

async function serveFromCluster(invocation: Invocation<ServeOptions>, serve: Serve): Promise<void> {
  const { responder, close } = await (await import('./serve-gateway')).openGateway(invocation);
  await serve(responder, async ({ inFlight }) => {
    await invocation.interrupted();
    await inFlight.quietFor(0, AbortSignal.timeout(DRAIN_MS));
  }).finally(close);
}

export async function execute(invocation: Invocation<ServeOptions>): Promise<ExitCode | void> {
  const { options, output, signal } = invocation;
  if (options.kubernetes !== undefined) return serveFromCluster(invocation, serverFor(invocation));
  if (!options.inPod && (options.image ?? options.podTemplate ?? options.podIdle) !== undefined)
    throw new UsageError(
      '--image, --pod-template and --pod-idle need --kubernetes.',
      'Add it, with a namespace.',
    );
  if (!options.install) return serveHere(invocation, serverFor(invocation));
  await installForSessions(
    await invocation.workspace(),
    { signal, onProgress: output.progress },
    output.warn,
  );
  output.result({ installed: true }, () => 'Installed what sessions need.');
}
