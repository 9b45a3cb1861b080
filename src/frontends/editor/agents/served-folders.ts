import { isFolder } from '../../../base/real-path';
import { isInside } from '../../../base/paths';
import { kindOf } from '../../../kinds';
import type { Script } from '../../../model/script';
import type { Workspace } from '../../../workspace';
import { toolFolders } from '../services/settings';
import type { Workspaces } from '../services/workspaces';

interface ServedFolder {
  workspace: Workspace;
  toolFolders: string[];
  tools: Script[];
}

/** The folders that have tools. The user's tool folders go with the first, so that no agent sees a tool twice. */
export function servedFolders(workspaces: Workspaces): ServedFolder[] {
  return workspaces
    .all()
    .map((workspace, at) => ({
      workspace,
      toolFolders: at === 0 ? toolFolders().filter(isFolder) : [],
      tools: workspace.catalog
        .current()
        .filter((script) => kindOf(script).forAgents && (at === 0 || isInside(script.file, workspace.root))),
    }))
    .filter(({ tools }) => tools.length > 0);
}
