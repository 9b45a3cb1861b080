import { describeAll } from '../../../access/setup';
import { ToolcribError } from '../../../base/errors';
import { MIB } from '../../../base/limits';
import { shownPath } from '../../../catalog/names';
import { scriptId } from '../../../model/script';
import { declaredVariables } from '../../../model/variables';
import { observerOf } from '../options';
import { readText } from '../input';
import { UsageError, type Invocation } from '../invocation';
import { columns } from '../columns';
import { oneLine } from '../text';

const HOW_TO_SET =
  'Pipe the value in, which keeps it out of the process list: echo "$VALUE" | toolcrib env set TARGET KEY';

async function readValue(signal: AbortSignal): Promise<string> {
  const text = process.stdin.isTTY ? '' : await readText('-', MIB, signal);
  if (!text) throw new UsageError('`env set` reads the value from standard input, and got none.', HOW_TO_SET);
  return text.replace(/\r?\n$/, '');
}

/** For the scripts that declare it now. One that declares it later gets nothing. */
async function changeForAll(invocation: Invocation): Promise<void> {
  const { output, signal } = invocation;
  const [action, key = '', extra] = invocation.args;
  if (action === 'list' || extra !== undefined || key.includes('=')) {
    const hint = 'Pipe the value in: echo "$VALUE" | toolcrib env set --all KEY';
    throw new UsageError('--all goes with `set` or `unset`, and only the name of a variable.', hint);
  }
  const value = action === 'set' ? await readValue(signal) : undefined;
  const workspace = await invocation.workspace();
  const { scripts: all, skipped } = await describeAll(workspace, 'environmentSchema', observerOf(invocation));
  for (const { script, error } of skipped) output.warn(`${script.name} was left out: ${error.message}`);
  const declaring = all.filter((script) => declaredVariables(script).some(({ name }) => name === key));
  if (declaring.length === 0) {
    throw new ToolcribError('NOT_FOUND', `No script declares ${key}.`, {
      hint: "Check its spelling, or add it to a script's `environment`.",
    });
  }
  for (const script of declaring) await workspace.setVariable(scriptId(script), key, value);
  const scripts = declaring.map(({ name, file }) => ({ name, file: shownPath(file, workspace.root) }));
  output.result({ variable: key, scripts }, () => {
    const lines = columns(scripts.map(({ name, file }) => [name, file])).map((line) => `  ${line}`);
    return [`${oneLine(key)} is ${action} for:`, ...lines].join('\n');
  });
}

export async function execute(invocation: Invocation<{ all?: boolean }>): Promise<void> {
  if (invocation.options.all) return changeForAll(invocation);
  const [action, typed = '', key] = invocation.args;
  if (action !== 'list' && !key) {
    throw new UsageError(`\`env ${action}\` needs the name of a variable.`, 'See `toolcrib env --help`.');
  }
  if (key?.includes('=')) throw new UsageError('The name of a variable cannot hold "=".', HOW_TO_SET);

  const target = invocation.target(typed);
  const workspace = await invocation.workspace();
  if (key && action === 'set') await workspace.setVariable(target, key, await readValue(invocation.signal));
  if (key && action === 'unset') await workspace.setVariable(target, key, undefined);
  const all = await workspace.variablesOf(target);
  const variables = action === 'list' && key ? all.filter(({ name }) => name === key) : all;
  invocation.output.result({ variables }, () => {
    if (variables.length === 0)
      return `${oneLine(typed)} has no ${key ? `variable ${oneLine(key)}` : 'variables'}.`;
    const rows = variables.map(({ name, value, source, required, description = '' }) => [
      name,
      value ?? (required ? '(required, not set)' : '(not set)'),
      source === 'default' ? '(default)' : '',
      description,
    ]);
    return columns(rows).join('\n');
  });
}
