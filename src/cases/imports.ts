import { isFolder } from '../catalog/discovery';
import { Compiler } from '../modules/compilation';
import { ModuleGraph } from '../modules/module-graph';
import type { CaseParts } from './case';

/** The script's own file and those that it imports, found without running or installing anything. */
export async function importedFiles({ catalog, store }: CaseParts, scriptFile: string): Promise<string[]> {
  const compiler = new Compiler(store.cacheFolder);
  const graph = await ModuleGraph.read(await catalog.resolve(scriptFile), compiler, store.home);
  return graph.readable.filter((file) => !isFolder(file));
}
