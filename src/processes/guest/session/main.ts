// This guest loads no guards: no script runs in it, and they would not apply to the programs that it starts.
import type { BaseGuestApi, Confinement } from '../../../protocol/guest';
import { handlerIn, type Handlers } from '../../../protocol/rpc';
import type { SessionGuestApi, SessionHostApi } from '../../../protocol/session-guest';
import { HostLink } from '../host-link';
import type { OutputListener } from './capture';
import { Jobs } from './jobs';
import { RunningPrograms } from './running-programs';
import { Python } from './python';
import { runCommand } from './shell';
import { terminalCommand } from './terminal';

function handlersFor(
  { level, broker }: Confinement,
  host: HostLink<SessionHostApi>,
): Handlers<SessionGuestApi> {
  const jobs = new Jobs(level);
  const python = new Python(jobs);
  const programs = new RunningPrograms(jobs);
  const outputOf =
    (id: number): OutputListener =>
    (stream, text) =>
      host.notify('output', { id, stream, text });
  return {
    async prepare({ env }) {
      jobs.variables = env;
      if (!broker || level !== 'os') return;
      (await import('../guards/program-proxy')).offerProxyToPrograms(broker);
      // Node follows HTTP_PROXY only when it is told to.
      jobs.variables = { NODE_USE_ENV_PROXY: '1', ...env };
    },
    runCommand: ({ id, command }) => runCommand(jobs, id, command, outputOf(id)),
    runCell: ({ id, code }) => python.run(id, code, outputOf(id)),
    // The browser's server and the bridge to a server's URL choose their own routes.
    startProgram: ({ id, env, ...program }) =>
      programs.start(id, { ...program, env: { NODE_USE_ENV_PROXY: '0', ...env } }),
    startTerminal: ({ id, rows, columns }) => programs.start(id, terminalCommand(rows, columns)),
    write: ({ id, text }) => programs.write(id, text),
    read: ({ id }) => programs.read(id),
    stop: ({ id }) => jobs.stop(id),
  };
}

function serve(): void {
  let handlers: object = {
    confine: (confinement) => void (handlers = handlersFor(confinement, host)),
  } satisfies Handlers<Pick<BaseGuestApi, 'confine'>>;
  const host: HostLink<SessionHostApi> = new HostLink((method) => handlerIn(handlers, method));
}

serve();
