import { BlockList, isIP } from 'node:net';
import { ToolcribError } from '../../base/errors';
import { ANY_HOST } from '../policy';

export interface Address {
  /** Lower case, in ASCII, and an IP address in its one canonical spelling. IPv6 keeps its brackets. */
  host: string;
  port?: number;
}

export const HTTP_PORT = 80;
export const HTTPS_PORT = 443;
const WILDCARD = '*.';
const LOCAL_RANGES = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  ...['::/96', '64:ff9b:1::/48', 'fc00::/7', 'fe80::/9', 'ff00::/8'],
];

export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');

/** `host` or `host:port`. Undefined for anything else. */
export function parseAddress(text: string): Address | undefined {
  const bracketed = isIP(text) === 6 ? `[${text}]` : text;
  const [, name, digits] = /^(\[[\da-f:.]+\]|[^\s:/\\?#@*%[\]]+)(?::(\d{1,5}))?$/i.exec(bracketed) ?? [];
  if (!name || !URL.canParse(`http://${name}`) || Number(digits) > 65535) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/\.$/, '');
  if (!/^(\[.+\]|[\w-]+(\.[\w-]+)*)$/.test(host)) return undefined;
  return digits === undefined ? { host } : { host, port: Number(digits) };
}

export function formatAddress({ host, port }: Address): string {
  return port === undefined ? host : `${host}:${port}`;
}

function parseGrant(text: string): (Address & { wildcard: boolean }) | undefined {
  const wildcard = text.startsWith(WILDCARD);
  const address = parseAddress(wildcard ? text.slice(WILDCARD.length) : text);
  return address && !(wildcard && isIP(withoutBrackets(address.host))) ? { ...address, wildcard } : undefined;
}

/** A `net` grant in its stored form. Throws INVALID_PARAMS for one that cannot be enforced. */
export function parseHostGrant(text: string): string {
  if (text === ANY_HOST) return text;
  const grant = parseGrant(text);
  if (grant) return (grant.wildcard ? WILDCARD : '') + formatAddress(grant);
  const meant = URL.canParse(text) ? new URL(text).host : '';
  throw new ToolcribError('INVALID_PARAMS', `"${text}" is not a host that can be granted.`, {
    hint: meant ? `Name the host alone: ${meant}.` : 'Write host, host:port, *.domain or *.',
  });
}

/** How `grants` allow an address, if they do. Without a port, as for a name look-up, any port will do. */
export function howGranted(
  grants: readonly string[],
  { host, port }: Address,
): 'by name' | 'by wildcard' | undefined {
  if (grants.includes(ANY_HOST)) return 'by name';
  const fitting = grants
    .map(parseGrant)
    .filter((grant) => grant && (port === undefined || (grant.port ?? port) === port));
  if (fitting.some((grant) => !grant!.wildcard && grant!.host === host)) return 'by name';
  return fitting.some((grant) => grant!.wildcard && host.endsWith(`.${grant!.host}`))
    ? 'by wildcard'
    : undefined;
}

/** Whether `grants` allow all that the grant `wanted` does. A wildcard covers no single name, which may be private. */
export function coversHosts(grants: readonly string[], wanted: string): boolean {
  if (grants.includes(ANY_HOST)) return true;
  const inner = parseGrant(wanted);
  return grants.map(parseGrant).some((outer) => {
    if (!inner || outer?.wildcard !== inner.wildcard || (outer.port ?? inner.port) !== inner.port)
      return false;
    return outer.host === inner.host || (outer.wildcard && inner.host.endsWith(`.${outer.host}`));
  });
}

/** The narrowest grant that allows a denied target. Listening and UDP, whose targets have a prefix, need them all. */
export function hostGrantFor(target: string): string {
  const address = parseAddress(target);
  return address ? formatAddress(address) : ANY_HOST;
}

/** Whether an IP address is loopback, private, link-local or otherwise not on the public internet. */
export function isLocalAddress(ip: string): boolean {
  const familyOf = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4');
  const local = new BlockList();
  for (const [start, bits] of LOCAL_RANGES.map((range) => range.split('/') as [string, string])) {
    local.addSubnet(start, Number(bits), familyOf(start));
    // The same addresses through NAT64.
    if (familyOf(start) === 'ipv4') local.addSubnet(`64:ff9b::${start}`, 96 + Number(bits), 'ipv6');
  }
  return local.check(ip.replace(/%.*/, ''), familyOf(ip));
}
