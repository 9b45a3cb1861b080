import { MIB } from '../../../base/limits';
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

export async function execute(invocation: Invocation): Promise<void> {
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
