import { ToolcribError } from '../base/errors';
import { kindOf } from '../kinds';
import { NO_GRANTS, uniteGrants, type Grants, type StoredGrants } from '../model/grants';
import { stateKeyOf, type Script } from '../model/script';
import type { Store } from '../store/store';
import { checkLimits, resolveGrants, spellingsOf } from './grant-rules';

export type GrantRequest = Partial<StoredGrants> & {
  /** Also grant what the script's own `permissions` ask for. */
  declared?: boolean;
};

/** Adds to a script's stored grants, and replaces the limits that the request names. */
export function addGrants(
  store: Store,
  root: string,
  script: Script,
  request: GrantRequest,
): Promise<StoredGrants> {
  checkLimits(request);
  const place = { root, home: store.home };
  const declared = resolveGrants(request.declared ? script.permissions : undefined, place);
  const added = uniteGrants(resolveGrants(request, place), declared);
  const { grantable, noun } = kindOf(script);
  if (!grantable && (added.run || added.read.length + added.write.length + added.net.length > 0)) {
    throw new ToolcribError('INVALID_PARAMS', `${script.name} is ${noun}, which can be granted nothing.`, {
      hint: 'Move the work that needs files, the network or programs to a tool or an action.',
    });
  }
  const { timeoutMs, memoryMiB } = request;
  return store.grants.update(stateKeyOf(script), (old) => ({
    ...old,
    ...uniteGrants(old, added),
    ...(timeoutMs !== undefined && { timeoutMs }),
    ...(memoryMiB !== undefined && { memoryMiB }),
  }));
}

/** Takes away the grants named in `only`, or every grant and limit. */
export function removeGrants(
  store: Store,
  root: string,
  script: Script,
  only?: Partial<Grants>,
): Promise<StoredGrants> {
  const without = (held: readonly string[], gone: readonly string[] = []) =>
    held.filter((item) => !gone.includes(item));
  const spellings = (paths: readonly string[] = []) => paths.flatMap((file) => spellingsOf(file, root));
  return store.grants.update(stateKeyOf(script), (old) =>
    only
      ? {
          ...old,
          read: without(old.read, spellings(only.read)),
          write: without(old.write, spellings(only.write)),
          net: without(old.net, only.net),
          build: without(old.build, only.build),
          run: old.run && !only.run,
        }
      : NO_GRANTS,
  );
}
