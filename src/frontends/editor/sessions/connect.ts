import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { messageOf, ToolcribError } from '../../../base/errors';
import { parseHostGrant } from '../../../sandbox/network/host-grants';
import type { SessionIds } from '../../../sessions/key';
import { SANDBOX_TYPES } from '../../../sessions/types';
import type { Workspace } from '../../../workspace';
import { confirm } from '../services/notify';
import { askText, pickMany, pickIfSeveral } from '../services/pick';
import { logWriter, withProgress } from '../services/progress';
import { plain } from '../services/text';
import type { Context } from './context';
import type { SessionNode } from './nodes';
import { chooseSession } from './pickers';
import { REMOTE_SETTING } from './remote-sessions';
import { nameOf } from './tree-items';

/** What Connect Session asks for. A caller that passes it is asked nothing. */
interface Choice extends Pick<SessionIds, 'sessionId'> {
  sandboxTypes: string[];
  net?: string[];
  remote?: boolean;
  workspace?: Workspace;
}

const hostsIn = (text: string) => text.split(/[\s,，]+/).filter(Boolean);

type Location = Pick<Choice, 'remote' | 'workspace'>;

async function askLocation({ services: { workspaces }, model }: Context): Promise<Location | undefined> {
  const open = workspaces.all();
  const items = (open.length > 0 ? open : [undefined]).map((workspace) => ({
    label: vscode.l10n.t('On this machine'),
    description: workspace && plain(workspaces.nameOf(workspace)),
    location: { workspace } as Location,
  }));
  if (model.remote.url) {
    const label = vscode.l10n.t('On the remote service');
    items.push({ label, description: plain(model.remote.url), location: { remote: true } });
  }
  return (await pickIfSeveral(items, vscode.l10n.t('Where should the session run?')))?.location;
}

async function askTypes(): Promise<string[] | undefined> {
  const details: Record<string, string> = {
    base: vscode.l10n.t("A shell, Python and this workspace's tools"),
    filesystem: vscode.l10n.t('The same, with tools that read, edit and search files'),
    browser: vscode.l10n.t('The same, with a browser'),
  };
  const items = SANDBOX_TYPES.map(({ name }, index) => ({
    label: name,
    description: details[name],
    picked: index === 0,
  }));
  const placeHolder = vscode.l10n.t('Choose the types of sandbox');
  return (await pickMany(items, { placeHolder }))?.map(({ label }) => label);
}

async function askHosts(): Promise<string[] | undefined> {
  const text = await askText({
    prompt: vscode.l10n.t(
      'The hosts that it may reach. Leave this empty for no network; * allows every address.',
    ),
    placeHolder: 'example.com, *.example.org, localhost:3000',
    validateInput(value) {
      try {
        return void hostsIn(value).map(parseHostGrant);
      } catch (thrown) {
        return plain(messageOf(thrown));
      }
    },
  });
  return text === undefined ? undefined : hostsIn(text);
}

/** Other workspaces and users share a remote service, so a name for it must be one that nobody else is offered. */
async function offeredName({ model }: Context, { remote }: Location): Promise<string> {
  if (remote) return `session-${randomBytes(4).toString('hex')}`;
  const taken = (await model.sessions()).map(({ sessionId }) => sessionId);
  let number = 1;
  while (taken.includes(`session-${number}`)) number++;
  return `session-${number}`;
}

async function askName(context: Context, location: Location): Promise<string | undefined> {
  const { local, remote } = context.model;
  const elsewhere = location.remote ? [] : await local.namesInOtherWindows(location.workspace);
  const name = await askText({
    prompt: vscode.l10n.t('A name for the session. One that exists gets the types that it lacks.'),
    value: await offeredName(context, location),
    validateInput: (value) =>
      elsewhere.includes(value)
        ? vscode.l10n.t(
            'Another window runs this session. Use it from the Sessions view, or choose another name.',
          )
        : undefined,
  });
  if (!name || !location.remote || !(await remote.isOfOthers(name))) return name;
  const question = vscode.l10n.t('The service already has a session {0}. Share it?', name);
  const detail = vscode.l10n.t(
    'Another workspace or program made it. Releasing it here deletes their files too.',
  );
  return (await confirm(question, vscode.l10n.t('Share'), detail)) ? name : undefined;
}

/** Asks until the service takes the token. False if the user gave up. */
async function askToken({ model }: Context, wasRefused: boolean): Promise<boolean> {
  const url = plain(model.remote.url);
  for (let isRefused = wasRefused; ; isRefused = true) {
    const prompt = isRefused
      ? vscode.l10n.t('{0} refused the token. Enter the right one.', url)
      : vscode.l10n.t('The token of {0}', url);
    const token = await askText({ prompt, password: true });
    if (token === undefined) return false;
    await model.remote.setToken(token);
    const state = await model.remote.tokenState();
    model.refresh();
    if (state === 'given') return true;
  }
}

async function ask(context: Context): Promise<Choice | undefined> {
  const { model } = context;
  const location = await askLocation(context);
  if (!location) return undefined;
  const token = location.remote ? await model.remote.tokenState() : 'given';
  if (token !== 'given' && !(await askToken(context, token === 'refused'))) return undefined;
  const sessionId = await askName(context, location);
  const sandboxTypes = sessionId ? await askTypes() : undefined;
  if (!sessionId || !sandboxTypes?.length) return undefined;
  const net =
    location.remote || (await model.local.has(location.workspace, sessionId)) ? [] : await askHosts();
  return net && { ...location, sessionId, sandboxTypes, net };
}

export async function connect(context: Context, given?: Partial<Choice>): Promise<void> {
  const { services, model } = context;
  if (!services.trust.check()) return;
  const choice =
    given?.sessionId === undefined
      ? await ask(context)
      : { workspace: services.workspaces.all()[0], ...given };
  if (!choice) return;
  const { sessionId = '', sandboxTypes = ['base'], workspace, remote, net } = choice;
  await withProgress(vscode.l10n.t('Connecting {0}', sessionId), (observer) => {
    const request = { ...observer, onLog: logWriter(services.log, sessionId), sessionId, sandboxTypes };
    return remote ? model.remote.connect(request) : model.local.connect(workspace, request, net);
  });
  model.refresh();
  if (given?.sessionId === undefined) await vscode.commands.executeCommand('toolcrib.sessions.focus');
}

export async function release({ model, panels }: Context, node?: SessionNode): Promise<void> {
  const session = await chooseSession(model, node);
  if (!session) return;
  const question = vscode.l10n.t('Release {0}, and delete its files?', nameOf(session));
  const detail = session.owner
    ? vscode.l10n.t('Another program may be using it. This cannot be undone.')
    : vscode.l10n.t('Its programs end. This cannot be undone.');
  if (!(await confirm(question, vscode.l10n.t('Release'), detail))) return;
  await session.release().finally(() => model.refresh());
  panels.closeAllOf(session);
}

export async function setRemoteToken(context: Context): Promise<boolean> {
  if (!context.model.remote.url) {
    throw new ToolcribError('NOT_FOUND', vscode.l10n.t('No remote service is set.'), {
      hint: vscode.l10n.t('Put its address in the setting {0}.', REMOTE_SETTING),
    });
  }
  return askToken(context, false);
}
