import * as vscode from 'vscode';
import { notify } from '../services/notify';
import { pickIfSeveral } from '../services/pick';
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
