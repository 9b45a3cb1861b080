import { namesProxy, type ProxySettings } from '../model/proxy';

/** What a confined program may do. Every path is absolute. */
export interface Policy {
  cwd: string;
  /** A path that passes through a link counts only as another name for a real path that is also listed. */
  read?: readonly string[];
  write?: readonly string[];
  /** Toolcrib's own folders for this program, which stay open inside `hidden`. */
  ownRead?: readonly string[];
  ownWrite?: readonly string[];
  /** Closed whatever `read` and `write` say. */
  hidden?: readonly string[];
  /** Writable folders that appear under another name. Only a mechanism that `canMount` honours these. */
  mounts?: readonly { source: string; target: string }[];
  net?: readonly string[];
  /** The way to those hosts, where no variable names a proxy. */
  proxy?: ProxySettings;
  run?: boolean;
  /** For a debugger: no permission model, and the machine's network, so only the guest's guards enforce `net`. */
  debug?: boolean;
  memoryMiB?: number;
  /** The guest runs none of a user's JavaScript, so the watch on its memory is enough, with no limit on its heap. */
  ownCodeOnly?: boolean;
  /** Whoever starts the guest talks over its standard input and output, so they are neither closed nor logged. */
  ownsStdio?: boolean;
}

export const ANY_HOST = '*';

/** Whether the program is on the machine's own network rather than on none. */
export function sharesNetwork({ net = [], debug = false }: Policy): boolean {
  return debug || net.includes(ANY_HOST);
}

/** Whether a guest's connections are opened by the host: to check their hosts, or to use the user's proxy. */
export function isBrokered({ net = [], proxy }: Policy): boolean {
  if (!net.includes(ANY_HOST)) return net.length > 0;
  return proxy !== undefined || namesProxy(process.env);
}
