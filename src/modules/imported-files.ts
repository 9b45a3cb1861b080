import { isFolder } from '../base/real-path';
import type { Catalog, Resolved } from '../catalog/catalog';
import { Compiler } from './compilation';
import { ModuleGraph } from './module-graph';
import type { Store } from '../store/store';
import { isServed } from '../model/server';

/** The script's own file and those that it imports, found without running or installing anything. */
export async function importedFiles(
  { catalog, store }: { catalog: Catalog; store: Store },
  target: string,
): Promise<string[]> {
  const compiler = new Compiler(store.cacheFolder);
  const filesOf = async (entry: Resolved) =>
    (await ModuleGraph.read(entry, compiler, store.home)).readable.filter((file) => !isFolder(file));
  const resolved = await catalog.resolve(target);
  const { script } = resolved;
  if (!isServed(script)) return filesOf(resolved);
  const own = script.server.file && !script.error ? await filesOf(catalog.servers.entryOf(script)) : [];
  return [script.file, ...own, ...catalog.servers.namedSources(script)];
}
