import { Checker } from '../../../language/check';
import { summaryOf } from '../../../authoring/findings';
import { findingsReport } from '../code-frame';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { locate } from '../locate';

export async function execute(invocation: Invocation): Promise<ExitCode> {
  const workspace = await invocation.workspace();
  const { root } = workspace;
  const paths = invocation.args.map((given) => locate(root, given));
  const findings = await new Checker(workspace).check(paths, invocation.signal);
  const isEmpty = paths.length === 0 && findings.length === 0 && workspace.catalog.current().length === 0;
  invocation.output.result({ findings: findings.map(summaryOf) }, (colors) =>
    isEmpty
      ? 'There are no scripts to check. `toolcrib new tool NAME` writes one.'
      : findingsReport(findings, root, colors),
  );
  return findings.some(({ severity }) => severity === 'error') ? EXIT.failed : EXIT.ok;
}
