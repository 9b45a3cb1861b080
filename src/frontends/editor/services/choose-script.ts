import path from 'node:path';
import * as vscode from 'vscode';
import { shownPath } from '../../../catalog/names';
import { ToolcribError } from '../../../base/errors';
import type { Script } from '../../../model/script';
import type { Workspace } from '../../../workspace';
import { realPathOf, saveWithImports } from './documents';
import { notify } from './notify';
import { pick } from './pick';
import { logWriter, withProgress } from './progress';
import type { Services } from './services';
import { abridged, plain } from './text';
import type { ScriptRef, Workspaces } from './workspaces';

/** What a command gets: a row of the Tools view, a file, a name, or nothing from the palette. */
export type ScriptArgument = ScriptRef | vscode.Uri | string | undefined;

export interface ScriptQuestion {
  placeHolder: string;
  filter?: (script: Script) => boolean;
  /** What to say when no script passes the filter. */
  none: string;
}

export function shortPath(workspace: Workspace, file: string): string {
  return shownPath(file, workspace.root) || file;
}

/** The script that the argument names, else the one that the user picks. */
export async function chooseScript(
  workspaces: Workspaces,
  argument: ScriptArgument,
  question: ScriptQuestion,
): Promise<ScriptRef | undefined> {
  if (argument === undefined) return pickScript(workspaces, question);
  return findScript(workspaces, argument);
}

/** Looks in every folder of the window. The script and its imports are saved first, unless `save` is false. */
export async function findScript(
  workspaces: Workspaces,
  target: NonNullable<ScriptArgument>,
  { save = true } = {},
): Promise<ScriptRef> {
  const file = await fileOf(workspaces, target);
  const workspace = workspaces.forFile(file);
  if (save) await saveWithImports(workspace, file);
  return { workspace, script: (await workspace.catalog.resolve(file)).script };
}

async function fileOf(workspaces: Workspaces, target: NonNullable<ScriptArgument>): Promise<string> {
  if (target instanceof vscode.Uri) return realPathOf(target);
  if (typeof target !== 'string') return target.script.file;
  if (path.isAbsolute(target)) return realPathOf(vscode.Uri.file(target));
  const answers = await Promise.allSettled(workspaces.all().map(({ catalog }) => catalog.resolve(target)));
  const found = answers.flatMap((answer) =>
    answer.status === 'fulfilled' ? [answer.value.script.file] : [],
  );
  const errors = answers.flatMap((answer) =>
    answer.status === 'rejected' ? [ToolcribError.from(answer.reason)] : [],
  );
  const [file, other] = new Set(found);
  if (file && other) {
    throw new ToolcribError(
      'AMBIGUOUS_NAME',
      vscode.l10n.t('"{0}" names both {1} and {2}.', target, file, other),
    );
  }
  const serious = errors.find(({ code }) => code !== 'NOT_FOUND');
  if (serious) throw serious;
  if (file) return file;
  // The longest error is from the folder that suggests a similar name.
  const [longest] = errors.sort((a, b) => (b.message + b.hint).length - (a.message + a.hint).length);
  throw (
    longest ??
    new ToolcribError('NOT_FOUND', vscode.l10n.t('No folder is open, so there is no "{0}".', target))
  );
}

async function pickScript(workspaces: Workspaces, question: ScriptQuestion): Promise<ScriptRef | undefined> {
  await workspaces.listed();
  const activeUri = vscode.window.activeTextEditor?.document.uri;
  const activeFile = activeUri && realPathOf(activeUri);
  const isActive = ({ script }: ScriptRef) => Number(script.file === activeFile);
  const folderOf = (workspace: Workspace) =>
    workspaces.all().length > 1 ? `${workspaces.nameOf(workspace)} · ` : '';
  const items = workspaces
    .scripts()
    .filter(({ script }) => question.filter?.(script) ?? true)
    .sort((a, b) => isActive(b) - isActive(a))
    .map((ref) => ({
      label: plain(ref.script.name),
      description: plain(folderOf(ref.workspace) + shortPath(ref.workspace, ref.script.file)),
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
    workspace.describe(script.file, { ...observer, onLog: logWriter(log, script.name) }),
  );
  return { workspace, script: described };
}
