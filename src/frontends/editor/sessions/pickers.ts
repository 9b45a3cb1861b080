import * as vscode from 'vscode';
import { shownPath } from '../../../sessions/files/files';
import { notify } from '../services/notify';
import { pick, pickIfSeveral } from '../services/pick';
import { plain } from '../services/text';
import type { SessionsModel } from './model';
import type { SessionNode, ShownSession } from './nodes';
import { detailsOf, nameOf } from './tree-items';

/** The session of the row that a command came from, else the only one that fits, else the user's choice. */
export async function chooseSession(
  model: SessionsModel,
  node: SessionNode | undefined,
  fits: (session: ShownSession) => boolean = () => true,
): Promise<ShownSession | undefined> {
  if (node?.session) return node.session;
  const sessions = (await model.sessions()).filter(fits);
  if (sessions.length === 0) {
    void notify('info', vscode.l10n.t('There is no session for that yet.'), {
      title: vscode.l10n.t('Connect Session'),
      run: () => vscode.commands.executeCommand('toolcrib.connectSession'),
    });
  }
  const items = sessions.map((session) => ({
    label: plain(nameOf(session)),
    description: plain(detailsOf(session)),
    session,
  }));
  return (await pickIfSeveral(items, vscode.l10n.t('Choose a session')))?.session;
}

/** Browses a session's folder, since its tools see none of this machine's files. Undefined if the user cancelled. */
export async function pickFile(session: ShownSession, folder: string[] = []): Promise<string | undefined> {
  const entries = (await session.files.list(folder)).sort((a, b) => a.name.localeCompare(b.name));
  const items = [
    { label: `$(check) ${plain(shownPath(folder))}`, path: folder, opens: false },
    ...(folder.length > 0 ? [{ label: '..', path: folder.slice(0, -1), opens: true }] : []),
    ...entries.map(({ name, kind }) => ({
      label: `$(${kind === 'folder' ? 'folder' : 'file'}) ${plain(name)}`,
      path: [...folder, name],
      opens: kind === 'folder',
    })),
  ];
  const chosen = await pick(items, plain(nameOf(session)));
  return chosen && (chosen.opens ? pickFile(session, chosen.path) : shownPath(chosen.path));
}
