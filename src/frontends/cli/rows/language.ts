import { Argument } from 'commander';
import { TEMPLATES } from '../../../formats';
import type { CommandRow } from './row';

export const LANGUAGE_COMMANDS: readonly CommandRow[] = [
  {
    name: 'check',
    summary: 'find mistakes in scripts, without running them',
    takes: () => [new Argument('[paths...]', 'files or folders (default: the whole workspace)')],
    load: () => import('../commands/check'),
  },
  {
    name: 'new',
    summary: 'write a new script that runs as it is',
    takes: () => [
      new Argument('<kind>', '`tool` is a PromptX tool').choices(TEMPLATES.map(({ id }) => id)),
      new Argument('<name>', 'letters, digits, hyphens and underscores'),
    ],
    load: () => import('../commands/new'),
  },
];
