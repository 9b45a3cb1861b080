import { Argument, InvalidArgumentError, Option } from 'commander';
import { TEMPLATES } from '../../formats';
import { DATE_ORDERS, headerFrom } from '../../import/choices';
import type { ExitCode, Invocation } from './invocation';
import {
  allowOptions,
  callOptions,
  dotenvOption,
  envOption,
  memoryOption,
  repeatable,
  timeoutOption,
} from './options';

export interface CommandRow {
  name: string;
  alias?: string;
  summary: string;
  takes?: () => (Argument | Option)[];
  /** Matches a positional argument that begins with a dash. */
  notAnOption?: RegExp;
  /** Only the command that was asked for is loaded. One that gives no exit code has succeeded. */
  load(): Promise<{ execute(invocation: Invocation<never>): Promise<ExitCode | void> }>;
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

function headerLine(text: string) {
  if (/^(?:[1-9]\d*|none)$/.test(text)) return headerFrom(text);
  throw new InvalidArgumentError('Expected a line from 1, or none.');
}

const target = () => new Argument('<target>', "a script's name, its file, or @tool://name");

export const COMMANDS: readonly CommandRow[] = [
  {
    name: 'list',
    summary: "list the workspace's scripts",
    load: () => import('./commands/list'),
  },
  {
    name: 'describe',
    summary: "show tools' descriptions and schemas, loading them in the sandbox where it must",
    takes: () => [new Argument('[targets...]', 'tools, or files for all their tools (default: every tool)')],
    load: () => import('./commands/describe'),
  },
  {
    name: 'run',
    alias: 'tool',
    summary: 'run a script in the sandbox',
    takes: () => [
      target(),
      new Option('--params <json>', 'its parameters').conflicts('paramsFile'),
      new Option('--params-file <file>', 'a file that holds them; - is standard input'),
      ...callOptions(),
      dotenvOption(),
    ],
    load: () => import('./commands/run'),
  },
  {
    name: 'grant',
    summary: 'allow a script more from now on, or show what it has',
    takes: () => [
      target().argOptional(),
      ...allowOptions(),
      new Option('--declared', 'all that its `permissions` ask for'),
      new Option('--all', 'with --declared: for every script'),
      timeoutOption(),
      memoryOption(),
    ],
    load: () => import('./commands/grant'),
  },
  {
    name: 'revoke',
    summary: "take back a script's grants and limits, or only the grants named",
    takes: () => [target(), ...allowOptions()],
    load: () => import('./commands/revoke'),
  },
  {
    name: 'env',
    summary: "set, unset or list a script's variables",
    takes: () => [
      new Argument('<action>', '`set` reads the value from standard input').choices(['set', 'unset', 'list']),
      target(),
      new Argument('[key]', "the variable's name"),
      new Option('--all', 'in place of the target: every script that declares the variable now'),
    ],
    load: () => import('./commands/env'),
  },
  {
    name: 'move',
    summary: 'move or rename a script, with its cases, manual, grants, variables and other state',
    takes: () => [
      new Argument('<old>', "a script's name or file, or a folder of scripts"),
      new Argument('<new>', 'its new path; if it is already there, only the rest is moved'),
    ],
    load: () => import('./commands/move'),
  },
  {
    name: 'lock',
    summary: "write toolcrib.lock, with the exact versions of every script's packages",
    takes: () => [
      new Option('--update', 'resolve every range again').conflicts('check'),
      new Option('--check', 'write nothing, and fail if it is stale'),
    ],
    load: () => import('./commands/lock'),
  },
  {
    name: 'pack',
    summary: 'write tools, their packages and the sandbox into one file that needs only Node',
    takes: () => [
      new Argument('[targets...]', 'tools, their files, or servers (default: all)'),
      new Option('--format <format>', 'an npm package or an MCP bundle')
        .choices(['npm', 'mcpb'])
        .makeOptionMandatory(),
      new Option('--name <name>', 'the name of the package and its program').makeOptionMandatory(),
      new Option('--out <file>', 'the .tgz or .mcpb to write').makeOptionMandatory(),
    ],
    load: () => import('./commands/pack'),
  },
  {
    name: 'prune',
    summary: 'remove the packages of scripts that no longer exist, and list the state that they left',
    takes: () => [
      new Option('--all', 'those of every script that is not running; the next run installs them again'),
      new Option('--state', 'with --yes, remove that state too: grants, variables, storage and history'),
      new Option('--yes', 'confirm --state'),
    ],
    load: () => import('./commands/prune'),
  },
  {
    name: 'doctor',
    summary: 'show which sandbox works here, and how to get a stronger one',
    takes: () => [new Option('--walls', 'try each wall on this machine, and print a report')],
    load: () => import('./commands/doctor'),
  },
  {
    name: 'check',
    summary: 'find mistakes in scripts, without running them',
    takes: () => [new Argument('[paths...]', 'files or folders (default: the whole workspace)')],
    load: () => import('./commands/check'),
  },
  {
    name: 'new',
    summary: 'write a new script that runs as it is',
    takes: () => [
      new Argument('<kind>', '`tool` is a PromptX tool').choices(TEMPLATES.map(({ id }) => id)),
      new Argument('<name>', 'letters, digits, hyphens and underscores'),
    ],
    load: () => import('./commands/new'),
  },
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
        headerLine,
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
    load: () => import('./commands/sql'),
  },
  {
    name: 'action',
    summary: 'run an action on rows of a table, in one transaction',
    takes: () => [
      new Argument('<target>', "an action's name, or its file"),
      new Option('--db <file>', 'an SQLite file').makeOptionMandatory(),
      new Option('--table <name>', 'the table').makeOptionMandatory(),
      new Option('--row <id...>', "each row's _id, else its primary key, else its rowid"),
      new Option('--where <sql>', 'or the condition that the rows meet').conflicts('row'),
      ...callOptions(),
    ],
    load: () => import('./commands/action'),
  },
  {
    name: 'validate',
    summary: 'list the rows of a database that their validators refuse',
    takes: () => [new Option('--db <file>', 'an SQLite file').makeOptionMandatory(), timeoutOption()],
    load: () => import('./commands/validate'),
  },
  {
    name: 'watch',
    summary: 'fire the triggers, on their schedules and when their files change, until Ctrl-C',
    takes: () => [new Argument('[targets...]', 'names or files of triggers (default: all)')],
    load: () => import('./commands/watch'),
  },
  {
    name: 'test',
    summary: 'run the saved cases',
    takes: () => [
      new Argument('[paths...]', 'folders, case files or scripts (default: the whole workspace)'),
      new Option('--update', 'rewrite the expectation of each case whose result has changed'),
      new Option('--record', "use the network, and keep each case's HTTP exchanges").conflicts('dryRun'),
      new Option('--live', 'use the network instead of the recordings').conflicts('record'),
      new Option('--junit <file>', 'also write a JUnit report'),
      new Option('--allow-declared', 'give each script what its `permissions` ask for'),
      ...callOptions(),
      dotenvOption(),
    ],
    load: () => import('./commands/test'),
  },
  {
    name: 'diff',
    summary: "compare each tool's contract with git's, and fail on a breaking change",
    takes: () => [new Argument('[ref]', 'a commit, branch or tag (default: HEAD)')],
    load: () => import('./commands/diff'),
  },
  {
    name: 'mcp',
    summary: "serve the workspace's tools to an agent, on standard input and output or HTTP",
    takes: () => [
      envOption().conflicts('session'),
      dotenvOption().conflicts('session'),
      timeoutOption(),
      repeatable('--only <glob>', 'serve only the tools of this name, or with a slash, of this path'),
      new Option('--http', 'listen for HTTP'),
      new Option('--port <n>', 'with --http: the port; 0 picks a free one (default: 8001)').argParser(
        wholeNumber(0, 65535),
      ),
      new Option('--host <address>', 'with --http: the address to listen on (default: 127.0.0.1)'),
      new Option(
        '--token <token>',
        'with --http: what clients must send (default: TOOLCRIB_TOKEN, or a new one)',
      ),
      new Option('--no-token', 'with --http, on loopback: let in every program of this machine'),
      repeatable('--allow-host <name>', 'with --http: another name that clients know this machine by'),
      new Option('--no-call-log', 'keep no log of the calls'),
      new Option('--session <id>', "serve a session's shell, files and browser instead"),
      repeatable('--allow-net <host>', 'with --session: let it reach this host; * is every host'),
      new Option('--unconfined', 'with --session: run its shell even where the system cannot confine it'),
    ],
    load: () => import('./commands/mcp'),
  },
  {
    name: 'calls',
    summary: 'show the calls that agents and the editor made, newest first',
    takes: () => [
      new Argument('[target]', "only this script's"),
      new Option('--failed', 'only those that failed'),
      new Option('--limit <n>', 'at most this many (default: 50, or all with --json)').argParser(
        wholeNumber(1, 1_000_000),
      ),
      new Option('--clear', "remove the workspace's calls").conflicts(['failed', 'limit']),
    ],
    load: () => import('./commands/calls'),
  },
  {
    name: 'serve',
    summary: "offer sessions over HTTP, in AgentScope's manager protocol",
    takes: () => [
      new Option('--port <n>', 'the port; 0 picks a free one').argParser(wholeNumber(0, 65535)).default(8000),
      new Option('--host <address>', 'the address to listen on').default('127.0.0.1'),
      new Option('--token <token>', 'what clients must send (default: TOOLCRIB_TOKEN, or a new one)'),
      repeatable('--allow-net <host>', 'let sessions reach this host; * is every host'),
      new Option('--max-sessions <n>', 'refuse more sessions than this').argParser(wholeNumber(1, 1_000_000)),
      new Option('--keep', "keep sessions' files through a restart, until they are released"),
      new Option('--disk-mib <n>', "limit each session's disk space").argParser(
        wholeNumber(1, 1_000_000_000),
      ),
      new Option('--max-processes <n>', "limit each session's processes").argParser(
        wholeNumber(1, 1_000_000),
      ),
      timeoutOption(),
      new Option('--unconfined', 'run shells even where the system cannot confine them'),
    ],
    load: () => import('./commands/serve'),
  },
];
