// Grants and variables for all of a workspace's scripts at once.
import { ToolcribError, type ErrorInfo } from '../base/errors';
import type { Catalog } from '../catalog/catalog';
import { kindOf } from '../kinds';
import type { Grants } from '../model/grants';
import type { Observer } from '../model/outcome';
import { scriptId, stateKeyOf, type Script } from '../model/script';
import type { Store } from '../store/store';
import { missingGrants } from './grant-rules';

interface Parts {
  root: string;
  store: Store;
  catalog: Catalog;
  describe(target: string, observer?: Observer): Promise<Script>;
}

export interface Skipped {
  script: Script;
  error: ErrorInfo;
}

export interface PermissionRequest {
  script: Script;
  /** What its `permissions` ask for and it does not have. */
  grants: Partial<Grants>;
}

/**
 * Every script, with the part that is `needed`. A guest is asked only where the syntax does not show it, as a script
 * may not load before it is set up. One that cannot be read holds up no other.
 */
export async function describeAll(
  parts: Parts,
  needed: 'permissions' | 'environmentSchema',
  observer: Observer = {},
): Promise<{ scripts: Script[]; skipped: Skipped[] }> {
  const scripts: Script[] = [];
  const skipped: Skipped[] = [];
  for (const script of await parts.catalog.list()) {
    try {
      // What a server needs is in toolcrib.json.
      const isShown = !script.error && (script[needed] !== undefined || !!script.server);
      scripts.push(isShown ? script : await parts.describe(scriptId(script), observer));
    } catch (thrown) {
      observer.signal?.throwIfAborted();
      skipped.push({ script, error: ToolcribError.from(thrown).toJSON() });
    }
  }
  return { scripts, skipped };
}

export function permissionRequests({ root, store }: Parts, scripts: readonly Script[]): PermissionRequest[] {
  return scripts.flatMap((script) => {
    const { permissions = {} } = script;
    const wanted = kindOf(script).grantable ? permissions : { build: permissions.build };
    const grants = missingGrants(wanted, store.grants.get(stateKeyOf(script)), root);
    return grants ? [{ script, grants }] : [];
  });
}

/** Stores exactly what the requests list, so an edit since they were shown gains nothing. Gives those that failed. */
export async function grantRequests(
  parts: { grant(target: string, grants: Partial<Grants>): Promise<unknown> },
  requests: readonly PermissionRequest[],
): Promise<Skipped[]> {
  const skipped: Skipped[] = [];
  for (const { script, grants } of requests) {
    await parts
      .grant(scriptId(script), grants)
      .catch((thrown: unknown) => skipped.push({ script, error: ToolcribError.from(thrown).toJSON() }));
  }
  return skipped;
}
