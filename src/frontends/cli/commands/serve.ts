import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { SessionServer } from '../../serve/server';
import { UsageError, type Invocation } from '../invocation';
import { limitsFrom } from '../options';

interface ServeOptions {
  port: number;
  host: string;
  token?: string;
  allowNet?: string[];
  maxSessions?: number;
  timeout?: number;
  unconfined?: boolean;
}

/** An unset shell variable gives an empty option, which must not mean "no token" or "every address". */
function checked(flag: string, value: string): string {
  if (/^[ -~]+$/.test(value.trim())) return value.trim();
  throw new UsageError(`${flag} must be one line of ASCII, and not empty.`, 'Correct it, or leave it out.');
}

export async function execute(invocation: Invocation<ServeOptions>): Promise<void> {
  const { options, output, signal } = invocation;
  const host = checked('--host', options.host).replace(/^\[(.+)\]$/, '$1');
  const given = options.token ?? (process.env.TOOLCRIB_TOKEN || undefined);
  const token = given === undefined ? randomBytes(24).toString('hex') : checked('The token', given);

  const workspace = await invocation.workspace();
  const sessions = await workspace.newSessionManager({
    allow: { net: options.allowNet },
    unconfined: options.unconfined,
    maxSessions: options.maxSessions,
  });
  const { timeoutMs } = limitsFrom(options);
  const server = new SessionServer({ sessions, token, timeoutMs, onWarning: output.warn });
  try {
    await sessions.start();
    const { address, port } = await server.listen(options.port, host);
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
    const made = given === undefined ? token : undefined;
    output.result({ url, token: made }, () => `listening on ${url}${made ? `\ntoken: ${made}` : ''}`);
    if (!/^127\.|^::1$/.test(address)) {
      output.warn('Other machines can connect, and the token travels unencrypted. Put a TLS proxy in front.');
    }
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    await server.close();
    await sessions.stop();
  }
}
