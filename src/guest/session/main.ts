import type { SessionGuestApi } from '../../protocol/session-guest';
import { startGuest } from '../start';
import { Jobs } from './jobs';
import { Programs } from './programs';
import { Python } from './python';
import { runCommand } from './shell';
import { terminalCommand } from './terminal';

startGuest<SessionGuestApi, object>((_host, { level }) => {
  const jobs = new Jobs(level);
  const python = new Python(jobs);
  const programs = new Programs(jobs);
  return {
    prepare: ({ env }) => jobs.setVariables(env),
    runCommand: ({ id, command }) => runCommand(jobs, id, command),
    runCell: ({ id, code }) => python.run(id, code),
    startProgram: ({ id, ...program }) => programs.start(id, program),
    startTerminal: ({ id, rows, columns }) => programs.start(id, terminalCommand(rows, columns)),
    write: ({ id, text }) => programs.write(id, text),
    read: ({ id }) => programs.read(id),
    stop: ({ id }) => jobs.stop(id),
  };
});
