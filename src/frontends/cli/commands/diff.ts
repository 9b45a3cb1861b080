import { counted } from '../../../base/words';
import { diffWorkspace } from '../../../share/diff/workspace';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { observerOf } from '../options';
import { oneLine } from '../text';

export async function execute(invocation: Invocation): Promise<ExitCode> {
  const [ref = 'HEAD'] = invocation.args;
  const found = await diffWorkspace(await invocation.workspace(), ref, observerOf(invocation));
  const changes = found.map(({ tool, breaking, message }) => ({ tool, breaking, message }));
  const breaks = changes.filter(({ breaking }) => breaking).length;
  invocation.output.result({ changes }, ({ bold, red }) => {
    if (changes.length === 0) return `No tool's contract differs from ${oneLine(ref)}.`;
    const lines = changes.flatMap(({ tool, breaking, message }, at) => [
      ...(tool === changes[at - 1]?.tool ? [] : [bold(oneLine(tool))]),
      `  ${breaking ? `${red('BREAKING')} ` : ''}${oneLine(message)}`,
    ]);
    return [
      ...lines,
      '',
      `${counted(changes.length, 'change')} since ${oneLine(ref)}, ${breaks} breaking`,
    ].join('\n');
  });
  return breaks > 0 ? EXIT.failed : EXIT.ok;
}
