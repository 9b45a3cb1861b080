// An agent can edit a script that the user has trusted with grants or secrets. Its version needs the user's word.
import fs from 'node:fs';
import * as vscode from 'vscode';
import { importedFiles } from '../../../cases/imports';
import { ToolcribError } from '../../../base/errors';
import { hashOf } from '../../../base/hash';
import { decodeSource } from '../../../base/text';
import { kindOf } from '../../../kinds';
import type { Format } from '../../../store/json-file';
import { grantLines } from '../permissions/wording';
import { plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

const APPROVED: Format<string> = {
  subject: 'approved version',
  version: 1,
  empty: '',
  read: (data) => (typeof data === 'string' ? data : undefined),
};

interface Unapproved extends ScriptRef {
  holds: string[];
  version: string;
}

const approvalsOf = ({ workspace }: ScriptRef) => workspace.store.perScript('approved.json', APPROVED);

async function sourcesOf({ workspace, script }: ScriptRef): Promise<string[]> {
  const files = await importedFiles(workspace, script.file);
  return files.map((file) => decodeSource(fs.readFileSync(file)));
}

/** A script that is called by another gets its own secrets, but no grant that its caller lacks. */
async function unapproved(ref: ScriptRef, isCallee: boolean): Promise<Unapproved[]> {
  const { workspace, script } = ref;
  const grants = await workspace.grantsOf(script.file);
  const secrets = (await workspace.variablesOf(script.file))
    // Every stored value counts, as an edit may have removed the mark that made it secret.
    .filter(({ source }) => source === 'secret' || source === 'stored')
    .map(({ name }) => name);
  const granted = grantLines(workspace, grants).map(({ text }) => text);
  if (secrets.length === 0 && (isCallee || granted.length === 0)) return [];
  const version = hashOf(JSON.stringify([await sourcesOf(ref), grants, secrets]));
  const holds = [...granted, ...secrets.map((name) => vscode.l10n.t('read the variable {0}', name))];
  return approvalsOf(ref).get(script.file) === version ? [] : [{ ...ref, holds, version }];
}

async function unapprovedWithCallees(ref: ScriptRef): Promise<Unapproved[]> {
  const { workspace, script } = ref;
  const callsOthers = (await sourcesOf(ref)).some((source) => source.includes('callTool'));
  const others = (callsOthers ? await workspace.catalog.list() : []).filter(
    (other) => kindOf(other).forAgents && other.file !== script.file,
  );
  const callees = others.map((other) => unapproved({ workspace, script: other }, true));
  return (await Promise.all([unapproved(ref, false), ...callees])).flat();
}

/** Throws unless the user has approved this very code. The editor's own confirmation would not do: it can be switched off. */
export async function requireApproval(ref: ScriptRef, signal: AbortSignal): Promise<void> {
  // Looks again after each answer, as the code may have changed while the question was open.
  for (let pending; (pending = await unapprovedWithCallees(ref)).length > 0;) {
    signal.throwIfAborted();
    const lines = pending.map(({ script, holds }) =>
      vscode.l10n.t('{0} is new or has changed, and may: {1}', script.name, holds.join('; ')),
    );
    const question = vscode.l10n.t('An agent wants to run code that you have not approved');
    const run = vscode.l10n.t('Run');
    const answer = await vscode.window.showWarningMessage(
      question,
      { modal: true, detail: plain(lines.join('\n\n')) },
      run,
    );
    if (answer !== run) {
      throw new ToolcribError(
        'CANCELLED',
        `The user did not approve running this version of ${ref.script.name}.`,
        {
          hint: 'Ask the user how to go on.',
        },
      );
    }
    for (const item of pending) await approvalsOf(item).update(item.script.file, () => item.version);
  }
}
