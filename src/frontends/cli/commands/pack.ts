import path from 'node:path';
import { packTools, type PackFormat, type PackResult } from '../../../share/pack/pack';
import { columns } from '../columns';
import { grantRows } from '../grants';
import type { Invocation } from '../invocation';
import { observerOf } from '../options';
import { oneLine } from '../text';

function linesFor({ name, permissions, variables }: PackResult['tools'][number]): string[] {
  const rows = grantRows({ ...permissions, build: [] });
  const title = `${oneLine(name)} ${rows.length > 0 ? 'has these permissions:' : 'has no permissions.'}`;
  const all = [...rows, ...variables.map((variable) => ['variable', variable])];
  return [title, ...columns(all).map((line) => `  ${line}`)];
}

export async function execute(
  invocation: Invocation<{ format: PackFormat; name: string; out: string }>,
): Promise<void> {
  const { options, output } = invocation;
  const result = await packTools(await invocation.workspace(), {
    targets: invocation.args.map((target) => invocation.target(target)),
    format: options.format,
    name: options.name,
    out: path.resolve(options.out),
    ...observerOf(invocation),
  });
  for (const warning of result.warnings) output.warn(warning);
  output.result(result, () =>
    [...result.tools.flatMap(linesFor), `Wrote ${oneLine(result.file)}.`].join('\n'),
  );
}
