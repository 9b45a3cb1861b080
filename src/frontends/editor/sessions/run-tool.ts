import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import type { Outcome } from '../../../model/outcome';
import type { ToolInfo } from '../../../sessions/backend';
import { isMcpResult, type McpContent } from '../../../sessions/results';
import { pick } from '../services/pick';
import { logWriter, withProgress } from '../services/progress';
import { abridged, plain } from '../services/text';
import { askArguments } from './arguments';
import type { Context } from './context';
import type { SessionNode, ShownSandbox, ShownSession } from './nodes';
import { chooseSession } from './pickers';
import { nameOf } from './tree-items';

const IMAGE_ENDINGS: Record<string, string> = {
  'image/png': 'png',
  'image/jpeg': 'jpg',
  'image/webp': 'webp',
};

type Target<Tool = ToolInfo> = { session: ShownSession; sandbox: ShownSandbox; tool: Tool };

async function chooseTool({ model }: Context, node?: SessionNode): Promise<Target | undefined> {
  if (node?.type === 'sandboxTool') return node;
  const session = await chooseSession(model, node);
  if (!session) return undefined;
  const targets = new Map<string, Target>();
  for (const sandbox of node?.type === 'sandbox' ? [node.sandbox] : session.sandboxes) {
    for (const tool of await model.toolsOf(sandbox))
      if (!targets.has(tool.name)) targets.set(tool.name, { session, sandbox, tool });
  }
  const items = [...targets].map(([name, target]) => {
    return { label: plain(name), description: plain(abridged(target.tool.description, 120)), target };
  });
  const placeHolder = vscode.l10n.t('Choose a tool to run in {0}', plain(nameOf(session)));
  return (await pick(items, placeHolder))?.target;
}

function lineFor({ text = '', description }: McpContent): string {
  const body = text.replace(/\n$/, '');
  return description && description !== 'stdout' ? `[${description}] ${body}` : body;
}

async function show({ results }: Context, name: string, value: unknown): Promise<void> {
  if (!isMcpResult(value))
    return results.show(`${name}.json`, Buffer.from(JSON.stringify(value ?? null, null, 2)));
  const image = value.content.find(
    ({ data, mimeType = '' }) => typeof data === 'string' && Object.hasOwn(IMAGE_ENDINGS, mimeType),
  );
  if (image)
    return results.show(`${name}.${IMAGE_ENDINGS[image.mimeType!]}`, Buffer.from(image.data!, 'base64'));
  const lines = value.content.filter(({ text }) => typeof text === 'string').map(lineFor);
  return results.show(`${name}.txt`, Buffer.from(`${lines.filter(Boolean).join('\n')}\n`));
}

async function call(
  context: Context,
  { session, sandbox, tool: { name } }: Target<{ name: string }>,
  args: unknown,
): Promise<Outcome> {
  const { services, model } = context;
  const outcome = await withProgress(vscode.l10n.t('Running {0} in {1}', name, nameOf(session)), (observer) =>
    sandbox.callTool(name, args, { ...observer, onLog: logWriter(services.log, name) }),
  );
  model.refresh();
  if (outcome.value !== undefined) await show(context, name, outcome.value);
  if (outcome.ok) return outcome;
  const needsHost =
    !session.owner && outcome.error.code === 'PERMISSION_DENIED' && outcome.denied?.[0]?.permission === 'net';
  const hint = needsHost ? vscode.l10n.t('Connect a new session, and name that host.') : outcome.error.hint;
  void services.errors.show(ToolcribError.fromInfo({ ...outcome.error, hint }), { subject: name });
  return outcome;
}

export async function runTool(
  context: Context,
  node?: SessionNode,
  given?: unknown,
): Promise<Outcome | undefined> {
  const target = context.services.trust.check() ? await chooseTool(context, node) : undefined;
  const args = target && (isRecord(given) ? given : await askArguments(target.tool));
  return target && args && call(context, target, args);
}

export async function takeScreenshot(context: Context, node?: SessionNode): Promise<Outcome | undefined> {
  if (!context.services.trust.check()) return undefined;
  const browserOf = ({ sandboxes }: ShownSession) => sandboxes.find(({ type }) => type === 'browser');
  const session = await chooseSession(context.model, node, (candidate) => !!browserOf(candidate));
  const sandbox = session && browserOf(session);
  return (
    sandbox && call(context, { session, sandbox, tool: { name: 'browser_take_screenshot' } }, { raw: true })
  );
}
