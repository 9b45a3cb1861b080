import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { IDLE_EXIT_CODE } from './pod-contract';

/** Waiting does not mend these. */
const PERMANENT = /^(ErrImage|ImagePullBackOff|InvalidImageName)/;
const STARTING = ['ContainerCreating', 'PodInitializing'];

export type PodState =
  | { is: 'running'; address: string }
  | { is: 'terminating' }
  /** `why` completes "…, because". `log` is the end of what it printed. */
  | { is: 'ended'; why: string; log?: string }
  | { is: 'pending'; obstacle?: string; isPermanent?: boolean };

const reasonText = ({ reason, message }: { reason?: string; message?: string }): string =>
  [reason, message?.trim().replace(/\.$/, '')].filter(Boolean).join(': ');

function endOf({ status = {} }: V1Pod, container: V1ContainerStatus | undefined): PodState {
  const { exitCode, reason, message: log } = container?.state?.terminated ?? {};
  if (status.reason) return { is: 'ended', why: `its Pod was ended by Kubernetes (${reasonText(status)})` };
  if (exitCode === IDLE_EXIT_CODE) return { is: 'ended', why: 'its Pod was idle and expired' };
  if (reason === 'OOMKilled') return { is: 'ended', why: 'its Pod used too much memory' };
  return {
    is: 'ended',
    why: `its Pod ended${exitCode === undefined ? '' : ` with exit code ${exitCode}`}`,
    log,
  };
}

export function stateOf(pod: V1Pod): PodState {
  const {
    phase,
    podIP,
    conditions = [],
    containerStatuses = [],
    initContainerStatuses = [],
  } = pod.status ?? {};
  if (pod.metadata?.deletionTimestamp) return { is: 'terminating' };
  const own = containerStatuses.find(({ name }) => name === pod.spec?.containers[0]?.name);
  // A sidecar keeps the phase at Running after the session's container has ended.
  if (own?.state?.terminated || phase === 'Succeeded' || phase === 'Failed') return endOf(pod, own);
  if (own?.state?.running && podIP) return { is: 'running', address: podIP };

  const waiting = [...initContainerStatuses, ...containerStatuses]
    .map(({ state }) => state?.waiting)
    .find((cause) => cause?.reason && !STARTING.includes(cause.reason));
  if (waiting)
    return { is: 'pending', obstacle: reasonText(waiting), isPermanent: PERMANENT.test(waiting.reason!) };
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  return { is: 'pending', obstacle: unscheduled && reasonText(unscheduled) };
}
