// A process of its own, because `require` cannot wait: installs one script's packages as a run does.
import { importedFiles } from '../../modules/imported-files';
import { ToolcribError } from '../../base/errors';
import { Workspace } from '../../workspace';
import type { Installation } from './installation';

async function install(workspace: Workspace, file: string): Promise<Installation> {
  const resolved = await workspace.catalog.resolve(file).catch(() => undefined);
  if (!resolved) return { files: [], declared: [] };
  const { script } = resolved;
  const known = { files: [file], declared: Object.keys(script.dependencies) };
  try {
    known.files = await importedFiles(workspace, file);
    const loaded = await workspace.load(resolved);
    return { ...known, declared: Object.keys(loaded.script.dependencies), toolbox: loaded.toolbox?.folder };
  } catch (thrown) {
    return { ...known, error: ToolcribError.from(thrown).toJSON() };
  }
}

async function main(file: string): Promise<void> {
  const workspace = new Workspace({ root: process.cwd(), keepWarm: false });
  process.stdout.write(JSON.stringify(await install(workspace, file).finally(() => workspace.close())));
}

void main(process.argv[2]!);
