import { fieldsOf } from '../../../base/json';
import { fieldTypeIn, formatted, synchronous } from './contracts';
import type { GuestKind } from './kind';

/** Gives the value that would be stored, and the text that would be shown. */
export const field: GuestKind = (apply, [input]) => {
  const type = fieldTypeIn(apply([]));
  const { text, value: given } = fieldsOf(input);
  const value = (typeof text === 'string' ? synchronous('parse', type.parse(text)) : given) ?? null;
  return { value, text: value === null ? null : formatted(type, value) };
};
