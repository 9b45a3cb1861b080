import type { OpenRequest } from '../../../protocol/script-guest';
import { action } from './action';

/** By kind: how the arguments that the host sent become the function's. A kind with no row gets them as sent. */
const GUEST_KINDS: Record<string, (sent: unknown[], request: OpenRequest) => unknown[]> = { action };

export function argumentsOf(request: OpenRequest, sent: unknown[]): unknown[] {
  return GUEST_KINDS[request.kind]?.(sent, request) ?? sent;
}
