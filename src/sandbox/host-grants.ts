import { ToolcribError } from '../protocol/errors';
import { ANY_HOST } from './policy';

/** A `net` grant in its stored form. Throws INVALID_PARAMS for one that cannot be enforced. */
export function parseHostGrant(text: string): string {
  if (text === ANY_HOST) return text;
  throw new ToolcribError('INVALID_PARAMS', `The network cannot be granted for the single host "${text}".`, {
    hint: "Grant all of it with --allow-net '*', if you trust the script.",
  });
}

/** Whether `grants` allow all that the grant `wanted` does. */
export function coversHosts(grants: readonly string[], wanted: string): boolean {
  return grants.includes(ANY_HOST) || grants.includes(wanted);
}

/** The narrowest grant that allows a denied address. */
export function hostGrantFor(_address: string): string {
  return ANY_HOST;
}
