import type { Services } from '../services/services';
import { CaseTree } from './case-tree';
import { CaseRuns } from './runs';
import type { SaveRequest } from './save-case';

/** Saved cases in the Test Explorer, and the command that turns a run into one. */
export function activate(services: Services): { tree: CaseTree; runs: CaseRuns } {
  const tree = new CaseTree(services);
  const runs = new CaseRuns(services, tree);
  services.command('toolcrib.saveCase', async (request: SaveRequest) => {
    const saved = await (await import('./save-case')).askAndSave(services, request);
    await tree.refresh();
    return saved;
  });
  return { tree, runs };
}
