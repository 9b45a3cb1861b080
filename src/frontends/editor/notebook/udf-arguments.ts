/** A typed argument: a number, `null`, `true` or `false`, text in quotes, or else the text as it stands. */
export function parseArgument(typed: string): null | boolean | number | bigint | string {
  const text = typed.trim();
  if (/^(null|true|false)$/i.test(text)) return JSON.parse(text.toLowerCase()) as null | boolean;
  if (/^-?(0|[1-9]\d*)$/.test(text)) {
    const integer = BigInt(text);
    if (Number.isSafeInteger(Number(text))) return Number(text);
    return BigInt.asIntN(64, integer) === integer ? integer : typed;
  }
  if (/^-?(0|[1-9]\d*)?(\.\d+)?(e[+-]?\d+)?$/i.test(text) && Number.isFinite(parseFloat(text)))
    return Number(text);
  const [, quote, inner] = /^(['"])(.*)\1$/s.exec(text) ?? [];
  return quote ? inner!.replaceAll(quote + quote, quote) : typed;
}

/** A value as SQL would write it. */
export function literalOf(value: unknown): string {
  if (value === null || value === undefined) return 'NULL';
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString('hex')}'`;
  return String(value);
}
