import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import os from 'node:os';
import { localhostAllowedHostnames } from '@modelcontextprotocol/server';
import { tryOr } from '../../base/errors';
import { bracketed } from '../serve/listen';
import { checkToken, Refusal, shown } from '../serve/request';

export interface Access {
  /** Undefined lets every program of this machine in. */
  token?: string;
  /** The names that clients know the server by, beside the machine's own. */
  hosts: string[];
  isLoopback: boolean;
}

const hostnameIn = (url: string) => tryOr(() => new URL(url).hostname, '');

/** Refuses strangers, and web pages: one can point its own name at this machine, but cannot hide that name. */
export function guardFor({ token, hosts, isLoopback }: Access): (request: IncomingMessage) => void {
  const own = [...localhostAllowedHostnames(), ...hosts, ...(isLoopback ? [] : [os.hostname()])];
  const names = new Set(own.map((name) => hostnameIn(`http://${bracketed(name)}`)).filter(Boolean));
  const refusal = (header: string, value: string) =>
    new Refusal(
      `The ${header} ${shown(value)} is not allowed. If it is yours, name it with --allow-host.`,
      403,
    );
  return (request) => {
    const { host = '', origin } = request.headers;
    const name = /[@/\\]/.test(host) ? '' : hostnameIn(`http://${host}`);
    // A container or a router gives the machine addresses that it does not know of.
    const isAddress = !isLoopback && isIP(name.replace(/^\[|\]$/g, '')) !== 0;
    if (!names.has(name) && !isAddress) throw refusal('Host', host);
    if (origin !== undefined && !names.has(hostnameIn(origin))) throw refusal('Origin', origin);
    if (token !== undefined) checkToken(request, token);
  };
}
