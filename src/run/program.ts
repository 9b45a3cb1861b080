import type { Declaration, Toolbox } from '../packages/installer';
import type { LoadRequest } from '../protocol/script-guest';
import type { Script } from '../model/script';
import type { ModuleGraph } from '../modules/module-graph';

/** One version of a script, with all that it needs in order to load. */
export interface Program {
  script: Script;
  graph: ModuleGraph;
  toolbox?: Toolbox;
  /** What the toolbox was installed for, which may be more than the script declares. */
  declaration?: Declaration;
  /** Its dependencies are still to be asked for. */
  withoutPackages?: boolean;
}

export function loadRequestFor({ script, graph, toolbox, withoutPackages }: Program): LoadRequest {
  return {
    entry: graph.entry,
    toolbox: toolbox?.folder,
    packageFolders: graph.packageFolders,
    functionName: script.entry?.name,
    export: script.export,
    withoutPackages,
  };
}
