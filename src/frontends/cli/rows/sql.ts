import { Argument, InvalidArgumentError, Option } from 'commander';
import { DATE_ORDERS, headerFrom } from '../../../import/choices';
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
      new Option('--encoding <name>', "an import's encoding (default: detected)"),
      new Option('--header <line>', "the line of an import's header, or none (default: detected)").argParser(
        (typed) => {
          if (!/^(?:[1-9]\d*|none)$/.test(typed))
            throw new InvalidArgumentError('Expected a line from 1, or none.');
          return headerFrom(typed);
        },
      ),
      new Option('--decimal <mark>', "an import's decimal mark").choices(['.', ',']),
      repeatable('--text <column>', 'an imported column that stays as typed'),
      new Option('--dates <order>', "convert an import's dates to ISO").choices(DATE_ORDERS),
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
