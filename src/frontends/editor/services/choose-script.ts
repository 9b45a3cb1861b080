import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { shownPath } from '../../../catalog/names';
import { ToolcribError } from '../../../base/errors';
import { hasSourceExtension } from '../../../base/source-files';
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
  /** Also looks for the tools that syntax does not show. That runs code, so the workspace must be trusted. */
  ask?: boolean;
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
    if (question.ask) await askWorkspaces(workspaces);
    return pickScript(
      workspaces,
      workspaces.scripts(),
      question,
      question.ask ? unlistedFile(workspaces) : undefined,
    );
  }
  const key = await keyOf(workspaces, argument);
  try {
    return await findScript(workspaces, { script: key }, { ask: question.ask });
  } catch (thrown) {
    if (ToolcribError.from(thrown).code !== 'AMBIGUOUS_NAME') throw thrown;
    // The catalog does not list a file that git ignores, or one outside every folder.
    const workspace = workspaces.forFile(key.file);
    const refs = workspace.catalog.savedIn(key.file).map((script) => ({ workspace, script }));
    return pickScript(workspaces, refs, question);
  }
}

/** About the files that toolcrib.json includes, or that had tools before. */
function askWorkspaces(workspaces: Workspaces): Promise<unknown> {
  const due = workspaces.all().filter(({ catalog }) => catalog.filesToAsk().length > 0);
  return withProgress(vscode.l10n.t('Looking for tools'), (observer) =>
    Promise.all(due.map(async (one) => (await one.inquirer()).aboutWorkspace(observer, { retry: false }))),
  );
}

/** The source file in the active editor, if no script of it is listed. */
function unlistedFile(workspaces: Workspaces): vscode.Uri | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== 'file' || !hasSourceExtension(uri.fsPath)) return undefined;
  const file = realPathOf(uri);
  return workspaces.scripts().some(({ script }) => [script.file, script.server?.file].includes(file))
    ? undefined
    : uri;
}

/** Looks in every folder of the window. The script and its imports are saved first, unless `save` is false. */
export async function findScript(
  workspaces: Workspaces,
  target: NonNullable<ScriptArgument>,
  { save = true, ask = false } = {},
): Promise<ScriptRef> {
  const key = await keyOf(workspaces, target);
  const workspace = workspaces.forFile(key.file);
  if (save) await saveWithImports(workspace, key);
  const { script } = await (ask
    ? withProgress(vscode.l10n.t('Looking for tools'), (observer) =>
        workspace.resolveOrAsk(scriptId(key), observer),
      )
    : workspace.catalog.resolve(scriptId(key)));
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
  unlisted?: vscode.Uri,
): Promise<ScriptRef | undefined> {
  const activeUri = vscode.window.activeTextEditor?.document.uri;
  const activeFile = activeUri && realPathOf(activeUri);
  const isActive = ({ script }: ScriptRef) => Number(script.file === activeFile);
  const folderOf = (workspace: Workspace) =>
    workspaces.all().length > 1 ? `${workspaces.nameOf(workspace)} · ` : '';
  const items: (vscode.QuickPickItem & { ref?: ScriptRef })[] = among
    .filter(({ script }) => question.filter?.(script) ?? true)
    .sort((a, b) => isActive(b) - isActive(a))
    .map((ref) => ({
      label: plain(ref.script.name),
      description: plain(folderOf(ref.workspace) + shortPath(ref.workspace, scriptId(ref.script))),
      detail: plain(abridged(ref.script.description, 200)),
      ref,
    }));
  if (unlisted)
    items.push({ label: plain(vscode.l10n.t('Look for tools in {0}', path.basename(unlisted.fsPath))) });
  if (items.length === 0) {
    void notify('info', question.none);
    return undefined;
  }
  const { placeHolder } = question;
  const picked = await pick(items, placeHolder, { matchOnDescription: true, matchOnDetail: true });
  if (!picked) return undefined;
  return picked.ref
    ? findScript(workspaces, picked.ref, { ask: question.ask })
    : chooseScript(workspaces, unlisted, question);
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
