import { Argument, Command, CommanderError } from 'commander';
import { version } from '../../../package.json';
import { failure } from '../../model/outcome';
import { EXIT, Invocation, UsageError, type ExitCode } from './invocation';
import { repeatable } from './options';
import { printOutcome } from './outcome';
import { Output } from './output';
import { COMMANDS, type CommandRow } from './table';

type Choice = { row: CommandRow; command: Command } | { help: string } | { version: string };

function usageError({ code, message }: CommanderError, helpFor: string): UsageError {
  const cause =
    code === 'commander.help'
      ? `name a command: ${COMMANDS.map((row) => row.name).join(', ')}.`
      : message.replace(/^error: /, '').replaceAll('\n', ' ');
  return new UsageError(cause.charAt(0).toUpperCase() + cause.slice(1), `See \`${helpFor} --help\`.`);
}

/** Commander takes whatever begins with a dash for an option. Unknown ones that match `pattern` become arguments. */
function takeAsArguments(command: Command, pattern: RegExp): void {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => {
    const { operands, unknown } = parseOptions(args);
    const [first, ...rest] = unknown;
    if (first === undefined || !pattern.test(first)) return { operands, unknown };
    const after = command.parseOptions(rest);
    return { operands: [...operands, first, ...after.operands], unknown: after.unknown };
  };
}

function choose(argv: string[]): Choice {
  let choice: Choice | undefined;
  let help = '';
  let helpFor = 'toolcrib';
  const program = new Command('toolcrib')
    .description('Run tools for AI agents in a sandbox, with their npm packages installed for you.')
    .option('--workspace <dir>', 'the folder of scripts (default: the current one)')
    .addOption(repeatable('--tools <dir>', 'more scripts, from outside the workspace'))
    .option('--json', 'print one JSON document; logs and progress go to standard error')
    .version(version)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => (help += text), writeErr: () => {} })
    .exitOverride()
    .hook('preSubcommand', (_program, command) => void (helpFor += ` ${command.name()}`));

  for (const row of COMMANDS) {
    const command = program.command(row.name).description(row.summary);
    if (row.alias) command.alias(row.alias);
    if (row.notAnOption) takeAsArguments(command, row.notAnOption);
    for (const part of row.takes?.() ?? []) {
      if (part instanceof Argument) command.addArgument(part);
      else command.addOption(part);
    }
    command.action(() => void (choice = { row, command }));
  }

  try {
    program.parse(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === 'commander.version') return { version };
    if (!help) throw usageError(error, helpFor);
  }
  return choice ?? { help: help.trimEnd() };
}

/** Runs one command line to its end. It never rejects: whatever goes wrong is printed as an Outcome. */
export async function runProgram(argv: string[], signal: AbortSignal): Promise<ExitCode> {
  // Known before parsing, so that wrong usage is reported as JSON too.
  const flags = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined);
  const output = new Output(flags.includes('--json'));
  const startedAt = performance.now();
  let invocation: Invocation<never> | undefined;
  try {
    const choice = choose(argv);
    if (!('row' in choice)) {
      output.result(choice, () => ('help' in choice ? choice.help : choice.version));
      return EXIT.ok;
    }
    const { row, command } = choice;
    // The row has declared the options that its command expects.
    invocation = new Invocation<never>(command.args, command.optsWithGlobals<never>(), output, signal);
    return (await (await row.load()).execute(invocation)) ?? EXIT.ok;
  } catch (error) {
    printOutcome(output, failure(error, startedAt));
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  } finally {
    await invocation?.close().catch((error: unknown) => output.warn(failure(error).error.message));
  }
}
