import { forgetState } from '../../../access/script-state';
import { realPathToBe } from '../../../base/real-path';
import { shownPath } from '../../../catalog/names';
import { TEMPLATES } from '../../../formats';
import { createScript } from '../../../language/templates';
import type { Invocation } from '../invocation';

export async function execute(invocation: Invocation): Promise<void> {
  const [id, name] = invocation.args as [string, string];
  const template = TEMPLATES.find((candidate) => candidate.id === id)!;
  const { root, catalog, store } = await invocation.workspace();
  const created = await createScript(root, template, name, await catalog.list());
  await forgetState(store, realPathToBe(created[0]!));
  const files = created.map((file) => shownPath(file, root));
  invocation.output.result({ files }, ({ dim }) =>
    [...files.map((file) => `Created ${file}`), dim(`Try it: ${template.tryIt(name)}`)].join('\n'),
  );
}
