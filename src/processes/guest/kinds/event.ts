import { fieldsOf } from '../../../base/json';
import { unpack } from '../../../protocol/eidos';
import type { GuestKind } from './kind';

export const event: GuestKind = (apply, [input, context]) => {
  const { op, table, row = null, old = null } = fieldsOf(unpack(input));
  return apply([{ op, table, row, old }, context]);
};
