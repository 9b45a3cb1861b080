import { fieldsOf } from '../../../base/json';
import { refusalIn } from './contracts';
import type { GuestKind } from './kind';

export const validator: GuestKind = (apply, [input]) => {
  const { row, op, old = null } = fieldsOf(input);
  const verdict = apply([row, { op, old }]);
  return refusalIn(verdict) ? verdict : true;
};
