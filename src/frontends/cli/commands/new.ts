import { forgetState } from '../../../access/script-state';
import { realPathToBe } from '../../../base/real-path';
import { shownPath } from '../../../catalog/names';
import { createScript, type TemplateKind } from '../../../language/templates';
import { EXIT, type ExitCode, type Invocation } from '../invocation';

const NEXT_STEP: Record<TemplateKind, (name: string) => string> = {
  tool: (name) => `toolcrib run ${name}`,
  'eidos-tool': (name) => `toolcrib run ${name}`,
  action: (name) => `toolcrib action ${name} --db FILE --table TABLE --row ID`,
  udf: (name) => `toolcrib run ${name} --params '["one two three"]'`,
};

export async function execute(invocation: Invocation): Promise<ExitCode> {
  const [kind, name] = invocation.args as [TemplateKind, string];
  const { root, catalog, store } = await invocation.workspace();
  const created = await createScript(root, kind, name, await catalog.list());
  await forgetState(store, realPathToBe(created[0]!));
  const files = created.map((file) => shownPath(file, root));
  invocation.output.result({ files }, ({ dim }) =>
    [...files.map((file) => `Created ${file}`), dim(`Try it: ${NEXT_STEP[kind](name)}`)].join('\n'),
  );
  return EXIT.ok;
}
