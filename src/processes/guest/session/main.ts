// This guest loads no guards: no script runs in it, and they would not apply to the programs that it starts.
import type { BaseGuestApi, Confinement } from '../../../protocol/guest';
import { handlerIn, type Handlers } from '../../../protocol/rpc';
import type { SessionGuestApi } from '../../../protocol/session-guest';
import { HostLink } from '../host-link';
import { Jobs } from './jobs';
import { RunningPrograms } from './running-programs';
import { Python } from './python';
import { runCommand } from './shell';
import { terminalCommand } from './terminal';

function handlersFor({ level, broker }: Confinement): Handlers<SessionGuestApi> {
  const jobs = new Jobs(level);
  const python = new Python(jobs);
  const programs = new RunningPrograms(jobs);
  return {
    async prepare({ env }) {
      jobs.variables = env;
      if (broker && level === 'os') (await import('../guards/program-proxy')).offerProxyToPrograms(broker);
    },
    runCommand: ({ id, command }) => runCommand(jobs, id, command),
    runCell: ({ id, code }) => python.run(id, code),
    startProgram: ({ id, ...program }) => programs.start(id, program),
    startTerminal: ({ id, rows, columns }) => programs.start(id, terminalCommand(rows, columns)),
    write: ({ id, text }) => programs.write(id, text),
    read: ({ id }) => programs.read(id),
    stop: ({ id }) => jobs.stop(id),
  };
}

function serve(): void {
  let handlers: object = {
    confine: (confinement) => void (handlers = handlersFor(confinement)),
  } satisfies Handlers<Pick<BaseGuestApi, 'confine'>>;
  new HostLink((method) => handlerIn(handlers, method));
}

serve();
