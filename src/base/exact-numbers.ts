/** A number in a text that JavaScript would read as another. */
export interface RoundedNumber {
  literal: string;
  /** What it would become. */
  rounded: string;
  offset: number;
}

/**
 * What `literal` would become, if it loses digits before the point or overflows. The last decimals of a fraction, and
 * those of scientific notation, are approximate by nature.
 */
export function roundingOf(literal: string): string | undefined {
  const number = Number(literal);
  if (!(Math.abs(number) > Number.MAX_SAFE_INTEGER)) return undefined;
  if (!Number.isFinite(number)) return String(number);
  if (/^[+-]?[\d.]+e/i.test(literal)) return undefined;
  const rounded = number.toLocaleString('en-US', { useGrouping: false });
  return rounded === literal.replace(/^\+?0*|\.0*$/g, '') ? undefined : rounded;
}

/** The numbers in JSON text that `JSON.parse` would change. */
export function roundedNumbersIn(json: string): RoundedNumber[] {
  const found: RoundedNumber[] = [];
  let isInString = false;
  for (const { 0: literal, index: offset } of json.matchAll(/\\.|"|-?\d[\d.eE+-]*/g)) {
    if (literal === '"') isInString = !isInString;
    const rounded = isInString ? undefined : roundingOf(literal);
    if (rounded) found.push({ literal, rounded, offset });
  }
  return found;
}
