import { Argument, Option } from 'commander';
import { callOptions, envOption, repeatable, timeoutOption } from '../options';
import type { CommandRow } from './row';

export const AGENTS_COMMANDS: readonly CommandRow[] = [
  {
    name: 'test',
    summary: 'run the saved cases',
    takes: () => [
      new Argument('[paths...]', 'folders, case files or scripts (default: the whole workspace)'),
      new Option('--update', 'rewrite the expectation of each case whose result has changed'),
      new Option('--junit <file>', 'also write a JUnit report'),
      new Option('--allow-declared', 'give each script what its `permissions` ask for'),
      ...callOptions(),
    ],
    load: () => import('../commands/test'),
  },
  {
    name: 'mcp',
    summary: "serve the workspace's tools to an agent, on standard input and output",
    takes: () => [
      envOption().conflicts('session'),
      timeoutOption(),
      new Option('--session <id>', "serve a session's shell, files and browser instead"),
      repeatable('--allow-net <host>', 'with --session: let it reach this host; * is every host'),
      new Option('--unconfined', 'with --session: run its shell even where the system cannot confine it'),
    ],
    load: () => import('../commands/mcp'),
  },
];
