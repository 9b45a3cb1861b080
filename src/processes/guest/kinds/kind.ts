import type { OpenRequest } from '../../../protocol/script-guest';

/** How a kind's function is called with the arguments that the host sent. `apply` calls it. */
export type GuestKind = (
  apply: (args: unknown[]) => unknown,
  sent: unknown[],
  request: OpenRequest,
) => unknown;
