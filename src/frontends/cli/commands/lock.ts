import { counted } from '../../../base/words';
import { lockWorkspace, type LockResult } from '../../../share/lock';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { observerOf } from '../options';
import { oneLine } from '../text';

function summaryOf({ file, changed, stale, packages }: LockResult, check?: boolean): string {
  if (!changed)
    return check && packages.length === 0 ? 'No script needs a package.' : `${file} is up to date.`;
  if (!check) return `Wrote ${file}, with ${counted(packages.length, 'package')}. Commit it.`;
  const names = stale.map((name) => `  ${oneLine(name)}`);
  return [`${file} is stale for:`, ...names, 'Run `toolcrib lock`, and commit the result.'].join('\n');
}

export async function execute(
  invocation: Invocation<{ update?: boolean; check?: boolean }>,
): Promise<ExitCode> {
  const { options, output } = invocation;
  const { update, check } = options;
  const engine = await (await invocation.workspace()).engine();
  const result = await lockWorkspace(engine, { update, check, ...observerOf(invocation) });
  output.result(result, () => summaryOf(result, check));
  return check && result.changed ? EXIT.failed : EXIT.ok;
}
