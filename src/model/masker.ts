import { mapText } from '../base/json';
import { percentDecoded } from '../base/json-pointer';
import { LIMITS } from '../base/limits';
import { replaceUrlPasswords } from './secrets';

export const SECRET_MASK = '••••••';
// Searching for a shorter value would garble ordinary text.
const SHORTEST_SEARCHED = 4;
const SHORTEST_LINE = 16;

/** The ways in which a secret turns up in text: in JSON, in a URL, line by line, or cut short by a validator. */
export function spellingsOf(secret: string): string[] {
  return [
    secret,
    ...[secret, secret.slice(0, LIMITS.quotedCharacters)].map((text) => JSON.stringify(text).slice(1, -1)),
    new URLSearchParams({ '': secret }).toString().slice(1),
    encodeURIComponent(secret.replace(/\p{Surrogate}/gu, '')),
    percentDecoded(secret),
    ...secret.split(/\r?\n/).filter(({ length }) => length >= SHORTEST_LINE),
  ];
}

/** A secret of digits is not looked for inside a longer number. */
function maskOne(text: string, secret: string): string {
  if (!text.includes(secret)) return text;
  return text.replaceAll(/^\d+$/.test(secret) ? /\d+/g : secret, (found) =>
    found === secret ? SECRET_MASK : found,
  );
}

/** Replaces the secrets that it has been told of. access/ says which those are. */
export class Masker {
  private readonly secrets = new Set<string>();
  /** Longest first, as one secret may contain another. */
  private searched: string[] = [];

  add(secrets: readonly string[]): this {
    const before = this.secrets.size;
    for (const secret of secrets.filter(Boolean)) {
      this.secrets.add(secret);
      replaceUrlPasswords(secret, (password) => (this.secrets.add(password), ''));
    }
    if (this.secrets.size === before) return this;
    const long = [...this.secrets].filter(({ length }) => length >= SHORTEST_SEARCHED);
    this.searched = [...new Set(long.flatMap(spellingsOf))]
      .filter(({ length }) => length >= SHORTEST_SEARCHED)
      .sort((a, b) => b.length - a.length);
    return this;
  }

  /** A short secret is masked only where it is the whole text, or a URL's password. */
  readonly mask = (text: string): string => {
    if (this.secrets.size === 0) return text;
    if (this.secrets.has(text)) return SECRET_MASK;
    return replaceUrlPasswords(this.searched.reduce(maskOne, text), (password) =>
      this.secrets.has(password) ? SECRET_MASK : password,
    );
  };

  maskValue(value: unknown): unknown {
    return this.secrets.size === 0 ? value : mapText(value, this.mask);
  }
}

export function isMasked(value: unknown): boolean {
  return typeof value === 'string' && value.includes(SECRET_MASK);
}
