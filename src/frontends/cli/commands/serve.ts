import { once } from 'node:events';
import { bracketed } from '../../serve/listen';
import { SessionServer } from '../../serve/server';
import type { Invocation } from '../invocation';
import { hostFrom, sayListening, tokenFrom } from '../listening';
import { limitsFrom } from '../options';

interface ServeOptions {
  port: number;
  host: string;
  token?: string;
  allowNet?: string[];
  maxSessions?: number;
  keep?: boolean;
  diskMib?: number;
  maxProcesses?: number;
  timeout?: number;
  unconfined?: boolean;
}

export async function execute(invocation: Invocation<ServeOptions>): Promise<void> {
  const { options, output, signal } = invocation;
  const host = hostFrom(options.host);
  const { token, made } = tokenFrom(options.token);

  const workspace = await invocation.workspace();
  const sessions = await workspace.newSessionManager({
    allow: { net: options.allowNet },
    unconfined: options.unconfined,
    maxSessions: options.maxSessions,
    keep: options.keep,
    diskMiB: options.diskMib,
    maxProcesses: options.maxProcesses,
  });
  const { timeoutMs } = limitsFrom(options);
  const server = new SessionServer({ sessions, token, timeoutMs, onWarning: output.warn });
  try {
    await sessions.start();
    const { address, port } = await server.listen(options.port, host);
    sayListening(output, `http://${bracketed(host)}:${port}`, address, { made });
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    await server.close();
    await sessions.stop();
  }
}
