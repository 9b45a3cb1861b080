import { ToolcribError } from '../../base/errors';
import { kindOf } from '../../kinds';
import type { Observer } from '../../model/outcome';
import { scriptId } from '../../model/script';
import { SANDBOX_TYPES } from '../../sessions/types';
import type { Workspace } from '../../workspace';
import { explained } from './route';

/** Installs now what sessions would on first use. A type that cannot run here, as without a browser, is left out. */
export async function installForSessions(
  workspace: Workspace,
  observer: Observer,
  onWarning: (message: string) => void,
): Promise<void> {
  const { catalog } = workspace;
  for (const script of await catalog.list()) {
    if (kindOf(script).forAgents) await workspace.load(await catalog.resolve(scriptId(script)), observer);
  }
  // No tool is called, so nothing runs unconfined.
  const sessions = await workspace.newSessionManager({ unconfined: true });
  try {
    for (const { name } of SANDBOX_TYPES.filter(({ server }) => server)) {
      await sessions.create(name, observer).catch((error: unknown) => {
        if (ToolcribError.from(error).code !== 'SANDBOX_UNAVAILABLE') throw error;
        onWarning(`The type ${name} is left out. ${explained(error)}`);
      });
    }
  } finally {
    await sessions.stop();
  }
}
