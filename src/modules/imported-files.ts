import { isFolder } from '../base/real-path';
import type { Catalog } from '../catalog/catalog';
import { Compiler } from './compilation';
import { ModuleGraph } from './module-graph';
import type { Store } from '../store/store';

/** The script's own file and those that it imports, found without running or installing anything. */
export async function importedFiles(
  { catalog, store }: { catalog: Catalog; store: Store },
  target: string,
): Promise<string[]> {
  const compiler = new Compiler(store.cacheFolder);
  const graph = await ModuleGraph.read(await catalog.resolve(target), compiler, store.home);
  return graph.readable.filter((file) => !isFolder(file));
}
