import { Argument, Option } from 'commander';
import { callOptions, repeatable, timeoutOption } from '../options';
import type { CommandRow } from './row';

export const SQL_COMMANDS: readonly CommandRow[] = [
  {
    name: 'sql',
    summary: "run SQL, with the workspace's UDFs",
    takes: () => [
      new Argument('[sql]', 'statements, a .sql file or a .sqlnb notebook (default: standard input)'),
      new Option('--db <file>', 'an SQLite file (default: a database in memory)'),
      repeatable(
        '--import <file>',
        'a CSV or JSON file as a temp table; with --db and no SQL, as a lasting one',
      ),
      new Option('--format <format>', 'how rows are printed')
        .choices(['table', 'csv', 'markdown'])
        .default('table'),
      timeoutOption(),
    ],
    // SQL that opens with a comment.
    notAnOption: /^--( |[^]*\n)/,
    load: () => import('../commands/sql'),
  },
  {
    name: 'action',
    summary: 'run an action on rows of a table, in one transaction',
    takes: () => [
      new Argument('<target>', "an action's name, or its file"),
      new Option('--db <file>', 'an SQLite file').makeOptionMandatory(),
      new Option('--table <name>', 'the table').makeOptionMandatory(),
      new Option(
        '--row <id...>',
        "each row's _id, else its primary key, else its rowid",
      ).makeOptionMandatory(),
      ...callOptions(),
    ],
    load: () => import('../commands/action'),
  },
];
