import { Argument, Option } from 'commander';
import { callOptions, envOption, timeoutOption } from '../options';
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
    takes: () => [envOption(), timeoutOption()],
    load: () => import('../commands/mcp'),
  },
];
