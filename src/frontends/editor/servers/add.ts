import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import { LIMITS } from '../../../base/limits';
import { decodeSource } from '../../../base/text';
import { discover } from '../../../catalog/discovery';
import { isSourceFile } from '../../../formats/recognise';
import {
  editorCandidates,
  serverStartIn,
  sourceCandidate,
  withServers,
  type Candidate,
} from '../../../formats/server/candidates';
import { FileSnapshot } from '../../../store/file-snapshot';
import type { Workspace } from '../../../workspace';
import { realPathOf, saveIfDirty, uriOf } from '../services/documents';
import { notify } from '../services/notify';
import { pickMany } from '../services/pick';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';

const EDITOR_SERVERS = '.vscode/mcp.json';
const DECLINED_KEY = 'servers.declined';
const FILES_IN_A_TURN = 100;

function textOf(file: string): string {
  const { bytes } = new FileSnapshot(file, LIMITS.sourceBytes);
  return bytes ? decodeSource(bytes) : '';
}

function unadded({ catalog, root }: Workspace, candidates: Candidate[]): Candidate[] {
  const added = catalog.servers.all();
  const isAdded = ({ name, fields: { file } }: Candidate) =>
    added.some((one) => (file ? one.server?.file === path.join(root, file) : one.name === name));
  return candidates.filter((candidate) => !isAdded(candidate));
}

function fromEditor(workspace: Workspace): Candidate[] {
  const text = textOf(path.join(workspace.root, EDITOR_SERVERS));
  return text ? unadded(workspace, editorCandidates(text, workspace.root)) : [];
}

async function fromSources(workspace: Workspace, signal?: AbortSignal): Promise<Candidate[]> {
  const { root, catalog } = workspace;
  const found: Candidate[] = [];
  let count = 0;
  for (const source of discover(root, isSourceFile, catalog.servers.filter)) {
    signal?.throwIfAborted();
    if (serverStartIn(textOf(source.real)) !== undefined) found.push(sourceCandidate(source.path, root));
    if (++count % FILES_IN_A_TURN === 0) await nextTurn();
  }
  return unadded(workspace, found);
}

/** Through the editor, so that unsaved text is kept and the change can be undone. */
async function add({ catalog, root }: Workspace, candidates: Candidate[]): Promise<void> {
  const { file } = catalog.servers;
  if (!fs.existsSync(file)) fs.writeFileSync(file, '', { flag: 'wx' });
  const document = await vscode.workspace.openTextDocument(uriOf(file));
  const text = withServers(document.getText(), candidates, root);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  await vscode.workspace.applyEdit(edit);
  await saveIfDirty(realPathOf(document.uri));
  await catalog.refresh(file);
  await vscode.window.showTextDocument(document);
  if (candidates.some(({ fields }) => fields.env))
    void notify(
      'info',
      vscode.l10n.t('The values of "env" were not copied. Give them with "Toolcrib: Set Variable".'),
    );
}

async function choose(found: { workspace: Workspace; candidate: Candidate }[]): Promise<void> {
  const items = found.map((item) => {
    const { file, package: declared, command, args = [] } = item.candidate.fields;
    const description = plain(abridged([file ?? declared ?? command, ...args].join(' '), 120));
    return { label: plain(item.candidate.name), description, picked: true, ...item };
  });
  const placeHolder = vscode.l10n.t('Choose the servers to add to toolcrib.json');
  const chosen = (await pickMany(items, { placeHolder })) ?? [];
  for (const workspace of new Set(chosen.map((item) => item.workspace)))
    await add(
      workspace,
      chosen.flatMap((item) => (item.workspace === workspace ? item.candidate : [])),
    );
}

/** Adds this source file, or else those that the user picks among all that can be found. It starts none. */
export async function addServer({ workspaces }: Services, source?: vscode.Uri): Promise<void> {
  if (source) {
    const file = realPathOf(source);
    const workspace = workspaces.forFile(file);
    return add(workspace, unadded(workspace, [sourceCandidate(file, workspace.root)]));
  }
  const found: Parameters<typeof choose>[0] = [];
  await withProgress(vscode.l10n.t('Looking for MCP servers'), async ({ signal }) => {
    for (const workspace of workspaces.all()) {
      const listed = fromEditor(workspace);
      const isNew = ({ fields }: Candidate) => !listed.some((other) => other.fields.file === fields.file);
      const sources = (await fromSources(workspace, signal)).filter(isNew);
      found.push(...[...listed, ...sources].map((candidate) => ({ workspace, candidate })));
    }
  });
  if (found.length > 0) return choose(found);
  void notify(
    'info',
    vscode.l10n.t(
      'No other MCP server was found in the source or in .vscode/mcp.json. You can name one under "servers" in toolcrib.json.',
    ),
  );
}

/** Once for each folder in a window. */
export async function offerEditorServers(
  { context }: Services,
  workspace: Workspace,
  offered: Set<string>,
): Promise<void> {
  if (offered.has(workspace.root) || context.workspaceState.get(DECLINED_KEY)) return;
  const names = fromEditor(workspace).map(({ name }) => name);
  if (names.length === 0) return;
  offered.add(workspace.root);
  await notify(
    'info',
    vscode.l10n.t(
      '.vscode/mcp.json has MCP servers: {0}. Run their tools in the sandbox too?',
      abridged(names.join(', '), 100),
    ),
    {
      title: vscode.l10n.t('Add Servers'),
      run: () => choose(fromEditor(workspace).map((candidate) => ({ workspace, candidate }))),
    },
    { title: vscode.l10n.t("Don't Ask Again"), run: () => context.workspaceState.update(DECLINED_KEY, true) },
  );
}
