import { fieldsOf } from '../../../base/json';
import type { GuestKind } from './kind';

export const trigger: GuestKind = (apply, [input, context]) => {
  const { at = new Date().toISOString(), file, change = 'change' } = fieldsOf(input);
  const { callTool } = globalThis as Record<string, unknown>;
  return apply([
    file === undefined ? { at } : { file, change },
    Object.assign(context as object, { callTool }),
  ]);
};
