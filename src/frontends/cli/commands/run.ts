import { ToolcribError } from '../../../base/errors';
import { roundedNumbersIn } from '../../../base/exact-numbers';
import { LIMITS } from '../../../base/limits';
import { inputName, readText } from '../input';
import type { ExitCode, Invocation } from '../invocation';
import { callSettingsFrom, type CallOptions } from '../options';
import { printOutcome } from '../outcome';

type RunInvocation = Invocation<CallOptions & { params?: string; paramsFile?: string }>;

async function parametersOf({ options: { params, paramsFile }, signal }: RunInvocation): Promise<unknown> {
  // Twice the limit, as UTF-16 takes twice the bytes. The run itself checks the value.
  const text = paramsFile === undefined ? params : await readText(paramsFile, 2 * LIMITS.valueBytes, signal);
  if (text === undefined) return undefined;
  const origin = paramsFile === undefined ? '--params' : inputName(paramsFile);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const { jsonFault } = await import('../json-fault');
    throw jsonFault(text, origin, error);
  }
  const [lost] = roundedNumbersIn(text);
  if (!lost) return value;
  const message = `The number ${lost.literal} in ${origin} would become ${lost.rounded}.`;
  throw new ToolcribError('INVALID_PARAMS', message, {
    hint: 'Put it in quotes, and have the tool take text.',
  });
}

export async function execute(invocation: RunInvocation): Promise<ExitCode> {
  const [target = ''] = invocation.args;
  const params = await parametersOf(invocation);
  const workspace = await invocation.workspace();
  const settings = callSettingsFrom(invocation, workspace.root);
  return printOutcome(invocation.output, await workspace.run(invocation.target(target), params, settings));
}
