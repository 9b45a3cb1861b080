// The routes that only the Toolcrib in a session's Pod has.
import fs from 'node:fs';
import path from 'node:path';
import { Semaphore } from '../../../base/semaphore';
import { removeTree } from '../../../store/disk';
import { identityIn, type Route } from '../route';
import { creationIn } from '../sandbox-routes';
import { CLEAR_ROUTE, ENSURE_ROUTE, POD_WORKSPACE, type EnsureRequest } from './pod-contract';

const KEY = 'session';

export function podRoutes(): Record<string, Route> {
  const locks = new Semaphore(1);
  const ensure: Route = {
    takes: [
      'identity',
      'sandbox_type',
      'environment',
      'loss',
      'files_kept',
    ] satisfies (keyof EnsureRequest)[],
    async answer({ sessions, args }) {
      const id = identityIn(args);
      const { type, environment } = creationIn(args);
      await locks.run(id, undefined, async () => {
        if (sessions.find(id)) return;
        const { processes } = await sessions.create(type, { key: KEY, id, environment });
        if (!args.has('loss')) return;
        if (args.flag('files_kept')) processes.noteLoss(`${args.text('loss')}, with the home folder in it`);
        else processes.noteFileLoss(args.text('loss'));
      });
      return { data: id };
    },
  };
  const clear: Route = {
    takes: [],
    async answer({ sessions }) {
      await sessions.releaseAll();
      for (const name of fs.readdirSync(POD_WORKSPACE)) await removeTree(path.join(POD_WORKSPACE, name));
      return { data: null };
    },
  };
  return { [ENSURE_ROUTE]: ensure, [CLEAR_ROUTE]: clear };
}
