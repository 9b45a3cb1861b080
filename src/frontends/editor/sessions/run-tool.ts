import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import type { Outcome } from '../../../model/outcome';
import type { ToolInfo } from '../../../sessions/backend';
import { pick } from '../services/pick';
import { logWriter, withProgress } from '../services/progress';
import { abridged, plain } from '../services/text';
import type { Context } from './context';
import type { SessionNode, ShownSandbox, ShownSession } from './nodes';
import { chooseSession } from './pickers';
import { openValue, withEditorHint } from './shown-run';
import { nameOf } from './tree-items';

const SCREENSHOT = 'browser_take_screenshot';

type Target = { session: ShownSession; sandbox: ShownSandbox; tool: ToolInfo };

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

/** Opens the tool's form. A caller that passes arguments has them run at once. */
export async function runTool(
  context: Context,
  node?: SessionNode,
  given?: unknown,
): Promise<Outcome | undefined> {
  const target = context.services.trust.check() ? await chooseTool(context, node) : undefined;
  if (!target) return undefined;
  const panel = context.panels.open(target.session, target.sandbox, target.tool);
  panel.focus();
  if (!isRecord(given)) return undefined;
  panel.load(given);
  return panel.run();
}

export async function takeScreenshot(
  { services, model, results }: Context,
  node?: SessionNode,
): Promise<Outcome | undefined> {
  if (!services.trust.check()) return undefined;
  const browserOf = ({ sandboxes }: ShownSession) => sandboxes.find(({ type }) => type === 'browser');
  const session = await chooseSession(model, node, (candidate) => !!browserOf(candidate));
  const sandbox = session && browserOf(session);
  if (!sandbox) return undefined;
  const called = await withProgress(
    vscode.l10n.t('Running {0} in {1}', SCREENSHOT, nameOf(session)),
    (observer) =>
      sandbox.callTool(
        SCREENSHOT,
        { raw: true },
        { ...observer, onLog: logWriter(services.log, SCREENSHOT) },
      ),
  );
  model.refresh();
  const outcome = withEditorHint(called, session);
  if (outcome.ok) await openValue(results, SCREENSHOT, outcome.value);
  else void services.errors.show(ToolcribError.fromInfo(outcome.error), { subject: SCREENSHOT });
  return called;
}
