// The keywords that limit a single value: its size, its range or its spelling.
import type { JsonSchema } from '../../base/json';
import type { Alternative } from './alternatives';

export interface Limit {
  keyword: string;
  /** False where the two values cannot be compared, as with two patterns. */
  isCertain: boolean;
}

const SIZES: Record<string, string> = { string: 'Length', array: 'Items' };

const numberOr = (value: unknown, fallback: number) => (typeof value === 'number' ? value : fallback);

/** With `sign` -1, an upper bound is looked at as the lower bound of the negated values. */
function breaksBound(
  inner: Alternative,
  outer: JsonSchema,
  closed: string,
  open: string,
  sign: number,
): string[] {
  const bound = (value: unknown) => (typeof value === 'number' ? sign * value : -Infinity);
  let [least, above] = [bound(inner[closed]), bound(inner[open])];
  if (inner.type === 'integer')
    [least, above] = [Math.max(Math.ceil(least), Math.floor(above) + 1), -Infinity];
  const mustExceed = bound(outer[open]);
  return [
    ...(Math.max(least, above) < bound(outer[closed]) ? [closed] : []),
    ...(least <= mustExceed && above < mustExceed ? [open] : []),
  ];
}

function isMultiple(inner: Alternative, step: number): boolean {
  const units = [inner.const, inner.multipleOf, inner.type === 'integer' ? 1 : undefined];
  return units.some((unit) => typeof unit === 'number' && Number.isInteger(unit / step));
}

/** The limits of `outer` that some value of `inner` may break. */
export function brokenLimits(inner: Alternative, outer: JsonSchema): Limit[] {
  const broken: string[] = [];
  const isNumber = inner.type === 'number' || inner.type === 'integer';
  const size = SIZES[inner.type];
  if (size) {
    const [min, max] = [`min${size}`, `max${size}`];
    if (numberOr(inner[min], 0) < numberOr(outer[min], 0)) broken.push(min);
    if (numberOr(inner[max], Infinity) > numberOr(outer[max], Infinity)) broken.push(max);
  }
  if (
    inner.type === 'array' &&
    outer.uniqueItems &&
    !inner.uniqueItems &&
    numberOr(inner.maxItems, Infinity) > 1
  )
    broken.push('uniqueItems');
  if (isNumber) {
    broken.push(...breaksBound(inner, outer, 'minimum', 'exclusiveMinimum', 1));
    broken.push(...breaksBound(inner, outer, 'maximum', 'exclusiveMaximum', -1));
    if (typeof outer.multipleOf === 'number' && !isMultiple(inner, outer.multipleOf))
      broken.push('multipleOf');
  }
  // Only a guest may run a script's regular expression.
  const spellings = (inner.type === 'string' ? ['pattern', 'format'] : isNumber ? ['format'] : [])
    .filter((keyword) => outer[keyword] !== undefined && outer[keyword] !== inner[keyword])
    .map((keyword) => ({ keyword, isCertain: inner[keyword] === undefined && !('const' in inner) }));
  return [...broken.map((keyword) => ({ keyword, isCertain: true })), ...spellings];
}
