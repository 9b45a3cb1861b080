// What the commands that listen for HTTP share.
import { randomBytes } from 'node:crypto';
import { UsageError } from './invocation';
import type { Output } from './output';

export interface Token {
  token?: string;
  /** The same, where the user gave none and so must be told. */
  made?: string;
}

/** An unset shell variable gives an empty option, which must not mean "no token" or "every address". */
function checked(flag: string, value: string): string {
  if (/^[ -~]+$/.test(value.trim())) return value.trim();
  throw new UsageError(`${flag} must be one line of ASCII, and not empty.`, 'Correct it, or leave it out.');
}

export const hostFrom = (option: string, flag = '--host'): string =>
  checked(flag, option).replace(/^\[(.+)\]$/, '$1');

export const isLoopback = (address: string): boolean => /^127\.|^::1$/.test(address);

export function tokenFrom(option: string | undefined): Token & { token: string } {
  const given = option ?? (process.env.TOOLCRIB_TOKEN || undefined);
  if (given !== undefined) return { token: checked('The token', given) };
  const made = randomBytes(24).toString('hex');
  return { token: made, made };
}

export function sayListening(output: Output, url: string, address: string, { made }: Token): void {
  output.result({ url, token: made }, () => `listening on ${url}${made ? `\ntoken: ${made}` : ''}`);
  if (!isLoopback(address))
    output.warn('Other machines can connect, and the token travels unencrypted. Put a TLS proxy in front.');
}
