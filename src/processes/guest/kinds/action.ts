import { unpack } from '../../../protocol/eidos';
import type { GuestKind } from './kind';

/** `env` is not enumerable, so that an action which logs or returns its context shows no secret. */
export const action: GuestKind = (apply, [row, context], { variables }) =>
  apply([unpack(row), Object.defineProperty(context, 'env', { value: { ...variables } })]);
