import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { shownPath } from '../../../catalog/names';
import { ToolcribError } from '../../../base/errors';
import { scriptId, type Script, type ScriptKey } from '../../../model/script';
import type { Workspace } from '../../../workspace';
import { realPathOf, saveWithImports } from './documents';
import { notify } from './notify';
import { pick } from './pick';
import { logWriter, withProgress } from './progress';
import type { Services } from './services';
import { abridged, plain } from './text';
import type { ScriptRef, Workspaces } from './workspaces';

/** What a command gets: a row of the Tools view or a CodeLens, a file, a name or `scriptId`, or nothing from the palette. */
export type ScriptArgument = { script: ScriptKey } | vscode.Uri | string | undefined;

interface ScriptQuestion {
  placeHolder: string;
  filter?: (script: Script) => boolean;
  /** What to say when no script passes the filter. */
  none: string;
}

export function shortPath(workspace: Workspace, file: string): string {
  return shownPath(file, workspace.root) || file;
}

/** The script that the argument names. The user picks where there is no argument, or it is a file with several. */
export async function chooseScript(
  workspaces: Workspaces,
  argument: ScriptArgument,
  question: ScriptQuestion,
): Promise<ScriptRef | undefined> {
  if (argument === undefined) {
    await workspaces.listed();
    return pickScript(workspaces, workspaces.scripts(), question);
  }
  const key = await keyOf(workspaces, argument);
  try {
    return await findScript(workspaces, { script: key });
  } catch (thrown) {
    if (ToolcribError.from(thrown).code !== 'AMBIGUOUS_NAME') throw thrown;
    // The catalog does not list a file that git ignores, or one outside every folder.
    const { readSource } = await import('../../../formats/read');
    const { scripts } = readSource(key.file, (await vscode.workspace.openTextDocument(key.file)).getText());
    const workspace = workspaces.forFile(key.file);
    const refs = scripts.map((script) => ({ workspace, script }));
    return pickScript(workspaces, refs, question);
  }
}

/** Looks in every folder of the window. The script and its imports are saved first, unless `save` is false. */
export async function findScript(
  workspaces: Workspaces,
  target: NonNullable<ScriptArgument>,
  { save = true } = {},
): Promise<ScriptRef> {
  const key = await keyOf(workspaces, target);
  const workspace = workspaces.forFile(key.file);
  if (save) await saveWithImports(workspace, key);
  const { script } = await workspace.catalog.resolve(scriptId(key));
  // A file that cannot be parsed answers for any export, and a panel must stay with its own.
  return { workspace, script: script.unread ? { ...script, export: key.export } : script };
}

async function keyOf(workspaces: Workspaces, target: NonNullable<ScriptArgument>): Promise<ScriptKey> {
  if (target instanceof vscode.Uri) return { file: realPathOf(target) };
  if (typeof target !== 'string') return target.script;
  if (path.isAbsolute(target)) {
    if (fs.existsSync(target)) return { file: realPathOf(vscode.Uri.file(target)) };
    return (await workspaces.forFile(target).catalog.resolve(target)).script;
  }
  const answers = await Promise.allSettled(workspaces.all().map(({ catalog }) => catalog.resolve(target)));
  const found = answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value.script] : []));
  const errors = answers.flatMap((answer) =>
    answer.status === 'rejected' ? [ToolcribError.from(answer.reason)] : [],
  );
  const [id, other] = new Set(found.map(scriptId));
  if (id && other) {
    throw new ToolcribError(
      'AMBIGUOUS_NAME',
      vscode.l10n.t('"{0}" names both {1} and {2}.', target, id, other),
    );
  }
  const serious = errors.find(({ code }) => code !== 'NOT_FOUND');
  if (serious) throw serious;
  if (found[0]) return found[0];
  // The longest error is from the folder that suggests a similar name.
  const [longest] = errors.sort((a, b) => (b.message + b.hint).length - (a.message + a.hint).length);
  throw (
    longest ??
    new ToolcribError('NOT_FOUND', vscode.l10n.t('No folder is open, so there is no "{0}".', target))
  );
}

async function pickScript(
  workspaces: Workspaces,
  among: ScriptRef[],
  question: ScriptQuestion,
): Promise<ScriptRef | undefined> {
  const activeUri = vscode.window.activeTextEditor?.document.uri;
  const activeFile = activeUri && realPathOf(activeUri);
  const isActive = ({ script }: ScriptRef) => Number(script.file === activeFile);
  const folderOf = (workspace: Workspace) =>
    workspaces.all().length > 1 ? `${workspaces.nameOf(workspace)} · ` : '';
  const items = among
    .filter(({ script }) => question.filter?.(script) ?? true)
    .sort((a, b) => isActive(b) - isActive(a))
    .map((ref) => ({
      label: plain(ref.script.name),
      description: plain(folderOf(ref.workspace) + shortPath(ref.workspace, scriptId(ref.script))),
      detail: plain(abridged(ref.script.description, 200)),
      ref,
    }));
  if (items.length === 0) {
    void notify('info', question.none);
    return undefined;
  }
  const { placeHolder } = question;
  const picked = await pick(items, placeHolder, { matchOnDescription: true, matchOnDetail: true });
  return picked && findScript(workspaces, picked.ref);
}

/** With its computed metadata filled in, which runs the script and so needs a trusted workspace. */
export async function fullyDescribed(
  { trust, log }: Services,
  { workspace, script }: ScriptRef,
): Promise<ScriptRef> {
  if (script.computed.length === 0) return { workspace, script };
  trust.assert();
  const described = await withProgress(vscode.l10n.t('Reading {0}', script.name), (observer) =>
    workspace.describe(scriptId(script), { ...observer, onLog: logWriter(log, script.name) }),
  );
  return { workspace, script: described };
}
