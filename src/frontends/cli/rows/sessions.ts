import { InvalidArgumentError, Option } from 'commander';
import { repeatable, timeoutOption } from '../options';
import type { CommandRow } from './row';

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

export const SESSIONS_COMMANDS: readonly CommandRow[] = [
  {
    name: 'serve',
    summary: "offer sessions over HTTP, in AgentScope's manager protocol",
    takes: () => [
      new Option('--port <n>', 'the port; 0 picks a free one').argParser(wholeNumber(0, 65535)).default(8000),
      new Option('--host <address>', 'the address to listen on').default('127.0.0.1'),
      new Option('--token <token>', 'what clients must send (default: TOOLCRIB_TOKEN, or a new one)'),
      repeatable('--allow-net <host>', 'let sessions reach this host; * is every host'),
      new Option('--max-sessions <n>', 'refuse more sessions than this').argParser(wholeNumber(1, 1_000_000)),
      timeoutOption(),
      new Option('--unconfined', 'run shells even where the system cannot confine them'),
    ],
    load: () => import('../commands/serve'),
  },
];
