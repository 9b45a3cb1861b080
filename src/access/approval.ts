// An agent can edit a script that the user has trusted with grants or secrets. The user must approve its version.
import fs from 'node:fs';
import { ToolcribError } from '../base/errors';
import { hashOf } from '../base/hash';
import { decodeSource } from '../base/text';
import type { Catalog } from '../catalog/catalog';
import { kindOf } from '../kinds';
import { grantsAnything, type Grants } from '../model/grants';
import { stateKeyOf, scriptId, type Script } from '../model/script';
import { importedFiles } from '../modules/imported-files';
import type { Format } from '../store/json-file';
import type { Store } from '../store/store';
import type { VariableState } from './variables';

const APPROVED: Format<string> = {
  subject: 'approved version',
  version: 1,
  empty: '',
  read: (data) => (typeof data === 'string' ? data : undefined),
};

interface Parts {
  store: Store;
  catalog: Catalog;
  variablesOf(target: string): Promise<VariableState[]>;
}

/** A script that is new or has changed, with what it would get. */
export interface Unapproved {
  script: Script;
  grants: Grants;
  variables: string[];
  version: string;
}

const approvalsIn = ({ store }: Parts) => store.perScript('approved.json', APPROVED);

async function sourcesOf(parts: Parts, script: Script): Promise<string[]> {
  return (await importedFiles(parts, scriptId(script))).map((file) => decodeSource(fs.readFileSync(file)));
}

/** A script that is called by another gets its own variables, but no grant that its caller lacks. */
async function unapproved(parts: Parts, script: Script, isCallee: boolean): Promise<Unapproved[]> {
  const grants = parts.store.grants.get(stateKeyOf(script));
  const variables = (await parts.variablesOf(scriptId(script)))
    // Every stored value counts, as an edit may have removed the mark that made it secret.
    .filter(({ source }) => source === 'secret' || source === 'stored')
    .map(({ name }) => name);
  if (variables.length === 0 && (isCallee || !grantsAnything(grants))) return [];
  // Stored approvals hold this hash: a change in how it is made would revoke them all.
  const version = hashOf(JSON.stringify([await sourcesOf(parts, script), grants, variables]));
  return approvalsIn(parts).get(stateKeyOf(script)) === version
    ? []
    : [{ script, grants, variables, version }];
}

async function unapprovedWithCallees(parts: Parts, script: Script): Promise<Unapproved[]> {
  const callsOthers = (await sourcesOf(parts, script)).some((source) => source.includes('callTool'));
  const others = (callsOthers ? await parts.catalog.list() : []).filter(
    (other) => kindOf(other).forAgents && stateKeyOf(other) !== stateKeyOf(script),
  );
  const callees = others.map((other) => unapproved(parts, other, true));
  return (await Promise.all([unapproved(parts, script, false), ...callees])).flat();
}

/** Throws unless the user has approved this very code, earlier or through `ask`. */
export async function requireApproval(
  parts: Parts,
  script: Script,
  ask: (pending: Unapproved[]) => Promise<boolean>,
  signal?: AbortSignal,
): Promise<void> {
  // Looks again after each answer, as the code may have changed while the question was open.
  for (let pending; (pending = await unapprovedWithCallees(parts, script)).length > 0;) {
    signal?.throwIfAborted();
    if (!(await ask(pending))) {
      const message = `The user did not approve running this version of ${script.name}.`;
      throw new ToolcribError('CANCELLED', message, { hint: 'Ask the user how to go on.' });
    }
    for (const item of pending) await approvalsIn(parts).update(stateKeyOf(item.script), () => item.version);
  }
}
