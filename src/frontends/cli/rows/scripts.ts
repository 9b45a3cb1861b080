import { Argument, Option } from 'commander';
import { allowOptions, callOptions, memoryOption, timeoutOption } from '../options';
import type { CommandRow } from './row';

const target = () => new Argument('<target>', "a script's name, its file, or @tool://name");

export const SCRIPT_COMMANDS: readonly CommandRow[] = [
  {
    name: 'list',
    summary: "list the workspace's scripts",
    load: () => import('../commands/list'),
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
    ],
    load: () => import('../commands/run'),
  },
  {
    name: 'grant',
    summary: 'allow a script more from now on, or show what it has',
    takes: () => [
      target(),
      ...allowOptions(),
      new Option('--declared', 'all that its `permissions` ask for'),
      timeoutOption(),
      memoryOption(),
    ],
    load: () => import('../commands/grant'),
  },
  {
    name: 'revoke',
    summary: "take back a script's grants and limits, or only the grants named",
    takes: () => [target(), ...allowOptions()],
    load: () => import('../commands/revoke'),
  },
  {
    name: 'env',
    summary: "set, unset or list a script's variables",
    takes: () => [
      new Argument('<action>', '`set` reads the value from standard input').choices(['set', 'unset', 'list']),
      target(),
      new Argument('[key]', "the variable's name"),
    ],
    load: () => import('../commands/env'),
  },
  {
    name: 'move',
    summary: 'move or rename a script, with its cases, manual, grants, variables and other state',
    takes: () => [
      new Argument('<old>', "a script's name or file, or a folder of scripts"),
      new Argument('<new>', 'its new path; if it is already there, only the rest is moved'),
    ],
    load: () => import('../commands/move'),
  },
  {
    name: 'prune',
    summary: 'remove the packages of scripts that no longer exist, and list the state that they left',
    takes: () => [
      new Option('--all', 'those of every script that is not running; the next run installs them again'),
      new Option('--state', 'with --yes, remove that state too: grants, variables, storage and history'),
      new Option('--yes', 'confirm --state'),
    ],
    load: () => import('../commands/prune'),
  },
  {
    name: 'doctor',
    summary: 'show which sandbox works here, and how to get a stronger one',
    load: () => import('../commands/doctor'),
  },
];
