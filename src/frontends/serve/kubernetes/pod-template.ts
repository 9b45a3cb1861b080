import fs from 'node:fs';
import type { V1Container, V1ObjectMeta, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { load } from 'js-yaml';
import { messageOf, ToolcribError } from '../../../base/errors';
import { fieldsOf, isRecord } from '../../../base/json';
import { POD_PORT, POD_WORKSPACE } from './pod-contract';
import { LABELS, podNameOf, secretNameOf, type SessionRecord } from './records';

const CONTAINER = 'session';
const VOLUME = 'workspace';
const USER = 1000;
const LIMITS = { cpu: '1', memory: '2Gi', 'ephemeral-storage': '4Gi' };
const REQUESTS = { cpu: '50m', memory: '256Mi', 'ephemeral-storage': '256Mi' };

/** By a field's name, wherever it stands: whether its value would weaken the Pod's confinement. */
const UNSAFE_FIELDS: Record<string, (value: unknown) => boolean> = {
  privileged: Boolean,
  allowPrivilegeEscalation: Boolean,
  automountServiceAccountToken: Boolean,
  serviceAccountToken: Boolean,
  hostNetwork: Boolean,
  hostPID: Boolean,
  hostIPC: Boolean,
  runAsUser: (value) => value === 0,
  runAsNonRoot: (value) => value === false,
  capabilities: (value) => [fieldsOf(value).add ?? []].flat().length > 0,
};

function unsafeFieldIn(value: unknown, place: string): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  return Object.entries(value)
    .map(([name, inner]) =>
      Object.hasOwn(UNSAFE_FIELDS, name) && UNSAFE_FIELDS[name]!(inner)
        ? `${place}.${name}`
        : unsafeFieldIn(inner, `${place}.${name}`),
    )
    .find(Boolean);
}

function readManifest(file: string): { metadata?: V1ObjectMeta; spec: Partial<V1PodSpec> } {
  const refusal = (cause: string, hint: string) =>
    new ToolcribError('INVALID_PARAMS', `The Pod template ${file} ${cause}.`, { hint });
  const example = 'Write it like deploy/pod-template.yaml.';
  let manifest: unknown;
  try {
    manifest = load(fs.readFileSync(file, 'utf8'));
  } catch (error) {
    throw refusal(`cannot be read: ${messageOf(error).split('\n')[0]}`, example);
  }
  const { kind = 'Pod', metadata = {}, spec = {}, apiVersion: _version, ...others } = fieldsOf(manifest);
  if (
    !isRecord(manifest) ||
    kind !== 'Pod' ||
    !isRecord(metadata) ||
    !isRecord(spec) ||
    Object.keys(others).length > 0
  )
    throw refusal('must be a Pod, with only `metadata` and `spec`', example);
  const checkList = (holder: Record<string, unknown>, name: string): Record<string, unknown>[] => {
    const list = holder[name] ?? [];
    if (Array.isArray(list) && list.every(isRecord)) return list;
    throw refusal(`must have a list of objects as \`${name}\``, example);
  };
  checkList(spec, 'volumes');
  for (const container of [...checkList(spec, 'containers'), ...checkList(spec, 'initContainers')])
    for (const name of ['env', 'volumeMounts']) checkList(container, name);
  const unsafe = unsafeFieldIn(spec, 'spec');
  if (unsafe)
    throw refusal(`sets ${unsafe}, and the Pod is all that confines a session`, 'Remove that field.');
  return { metadata, spec };
}

function confined(container: V1Container): V1Container {
  const { securityContext, resources = {} } = container;
  // Kubernetes takes a limit as its own request, whereas the default request might exceed it.
  const requests = Object.entries(REQUESTS).filter(([name]) => !resources.limits?.[name]);
  return {
    ...container,
    securityContext: { ...securityContext, allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    resources: {
      ...resources,
      limits: { ...LIMITS, ...resources.limits },
      requests: { ...Object.fromEntries(requests), ...resources.requests },
    },
  };
}

export interface TemplateOptions {
  image: string;
  /** A Pod manifest, in YAML or JSON. Its first container is the session's. */
  file?: string;
  /** More options for the Pod's `toolcrib serve`. */
  flags: readonly string[];
}

/** Makes the manifest of each session's Pod. */
export class PodTemplate {
  private readonly metadata: V1ObjectMeta;
  private readonly spec: Partial<V1PodSpec>;

  constructor(private readonly options: TemplateOptions) {
    const { metadata = {}, spec = {} } = options.file === undefined ? {} : readManifest(options.file);
    [this.metadata, this.spec] = [metadata, spec];
  }

  /** Whether /workspace outlives a Pod. */
  get keepsFiles(): boolean {
    const volume = this.spec.volumes?.find(({ name }) => name === this.volumeName);
    const sources = Object.keys(volume ?? {}).filter((field) => field !== 'name');
    return sources.length > 0 && !sources.some((source) => ['emptyDir', 'ephemeral'].includes(source));
  }

  podFor(record: SessionRecord): V1Pod {
    const { spec, metadata, volumeName } = this;
    const [own, ...sidecars] = spec.containers ?? [];
    const volumes = spec.volumes ?? [];
    const owner = { apiVersion: 'v1', kind: 'Secret', name: secretNameOf(record.hash), uid: record.uid! };
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        name: podNameOf(record),
        labels: { ...metadata.labels, ...LABELS },
        annotations: metadata.annotations,
        ownerReferences: [owner],
      },
      spec: {
        terminationGracePeriodSeconds: 5,
        enableServiceLinks: false,
        // Then the pause container collects the processes that commands leave behind, which Node would not.
        shareProcessNamespace: sidecars.length === 0 && !spec.initContainers,
        ...spec,
        restartPolicy: 'Never',
        automountServiceAccountToken: false,
        securityContext: {
          runAsUser: USER,
          runAsGroup: USER,
          fsGroup: USER,
          fsGroupChangePolicy: 'OnRootMismatch',
          seccompProfile: { type: 'RuntimeDefault' },
          ...spec.securityContext,
          runAsNonRoot: true,
        },
        initContainers: spec.initContainers?.map(confined),
        containers: [this.containerFor(record, own), ...sidecars].map(confined),
        volumes: volumes.some(({ name }) => name === volumeName)
          ? volumes
          : [...volumes, { name: volumeName, emptyDir: {} }],
      },
    };
  }

  private get volumeName(): string {
    const mounts = this.spec.containers?.[0]?.volumeMounts;
    return mounts?.find(({ mountPath }) => mountPath === POD_WORKSPACE)?.name ?? VOLUME;
  }

  private containerFor(record: SessionRecord, given: Partial<V1Container> = {}): V1Container {
    const { image, flags } = this.options;
    const mounts = given.volumeMounts ?? [];
    const parent = mounts.find(({ mountPath }) => mountPath === POD_WORKSPACE)?.subPath;
    // All sessions share such a volume, and each sees only its own folder.
    const subPath = this.keepsFiles ? [parent ?? [], podNameOf(record)].flat().join('/') : undefined;
    return {
      name: CONTAINER,
      command: ['toolcrib'],
      terminationMessagePolicy: 'FallbackToLogsOnError',
      ...given,
      image,
      args: [
        'serve',
        '--in-pod',
        '--unconfined',
        '--allow-net',
        '*',
        '--host',
        '$(POD_IP)',
        '--port',
        `${POD_PORT}`,
        ...flags,
      ],
      env: [
        ...(given.env ?? []),
        { name: 'TOOLCRIB_SANDBOX', value: 'process' },
        {
          name: 'TOOLCRIB_TOKEN',
          valueFrom: { secretKeyRef: { name: secretNameOf(record.hash), key: 'token' } },
        },
        { name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
      ],
      volumeMounts: [
        ...mounts.filter(({ mountPath }) => mountPath !== POD_WORKSPACE),
        { name: this.volumeName, mountPath: POD_WORKSPACE, subPath },
      ],
    };
  }
}
