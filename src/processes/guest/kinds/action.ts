import { unpack } from '../../../protocol/eidos';
import type { OpenRequest } from '../../../protocol/script-guest';

/** `env` is not enumerable, so that an action which logs or returns its context shows no secret. */
export function action([row, context]: unknown[], { variables }: OpenRequest): unknown[] {
  return [unpack(row), Object.defineProperty(context, 'env', { value: { ...variables } })];
}
