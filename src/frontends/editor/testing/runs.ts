import * as vscode from 'vscode';
import type { CaseResult } from '../../../cases/run';
import { saveIfDirty, saveWithImports } from '../services/documents';
import { locationOf } from '../services/positions';
import type { Services } from '../services/services';
import { completeStep } from '../walkthrough/steps';
import { caseNameOf, itemsOf, type CaseTree, type Suite } from './case-tree';
import { runOnChange } from './continuous';

interface Selection {
  suite: Suite;
  items: vscode.TestItem[];
}

function messageFor(result: CaseResult): vscode.TestMessage {
  const { message, diff, location, file, line } = result;
  const shown = diff
    ? vscode.TestMessage.diff(message, diff.expected, diff.actual)
    : new vscode.TestMessage(message);
  shown.location = locationOf(location ?? { file, line, column: 1 });
  return shown;
}

/** The Test Explorer's output is a terminal, so a script's text must not reach it with control characters. */
function terminalText(text: string): string {
  return `${text.replace(/(?![\n\t])\p{Cc}/gu, '').replaceAll('\n', '\r\n')}\r\n`;
}

/** The Test Explorer's ways to run cases: to check them, to update their expectations, and to record their requests. */
export class CaseRuns {
  readonly run: vscode.TestRunProfile;
  readonly update: vscode.TestRunProfile;
  readonly record: vscode.TestRunProfile;

  constructor(
    private readonly services: Services,
    private readonly tree: CaseTree,
  ) {
    const { Run } = vscode.TestRunProfileKind;
    const handler = async (request: vscode.TestRunRequest, token: vscode.CancellationToken) => {
      if (!services.trust.check()) return;
      if (request.continuous)
        runOnChange(services, tree, token, (files) => this.start(request, token, files));
      else await this.start(request, token);
    };
    this.run = tree.controller.createRunProfile(vscode.l10n.t('Run Cases'), Run, handler, true);
    this.run.supportsContinuousRun = true;
    this.update = tree.controller.createRunProfile(vscode.l10n.t('Update Expectations'), Run, handler, false);
    this.record = tree.controller.createRunProfile(
      vscode.l10n.t('Record HTTP Requests'),
      Run,
      handler,
      false,
    );
  }

  /** `files` narrows the request to those case files. */
  async start(
    request: vscode.TestRunRequest,
    token: vscode.CancellationToken,
    files?: ReadonlySet<string>,
  ): Promise<CaseResult[]> {
    // A continuous run follows saves, and must not make any.
    if (!files) await this.save(request);
    await this.tree.refresh();
    const selections = this.select(request).filter(({ suite }) => files?.has(suite.file) ?? true);
    if (files && selections.length === 0) return [];
    const run = this.tree.controller.createTestRun(request);
    const controller = new AbortController();
    const listeners = [token, run.token].map((each) =>
      each.onCancellationRequested(() => controller.abort()),
    );
    const results: CaseResult[] = [];
    try {
      for (const item of selections.flatMap(({ items }) => items)) run.enqueued(item);
      for (const selection of selections) {
        if (controller.signal.aborted) break;
        results.push(...(await this.runSuite(selection, run, request.profile, controller.signal)));
      }
      if (results.length > 0 && results.every(({ ok }) => ok)) completeStep('hasPassed');
      return results;
    } finally {
      for (const listener of listeners) listener.dispose();
      run.end();
    }
  }

  /** Also a case file that has no case on disk yet. */
  private async save({ include }: vscode.TestRunRequest): Promise<void> {
    for (const { item, file, scripts } of this.tree.suites.values()) {
      if (include && !include.some((chosen) => (chosen.parent ?? chosen).id === item.id)) continue;
      await saveIfDirty(file);
      for (const script of scripts)
        await saveWithImports(this.services.workspaces.forFile(script.file), script);
    }
  }

  private select({ include, exclude = [] }: vscode.TestRunRequest): Selection[] {
    const lists = (list: readonly vscode.TestItem[], item: vscode.TestItem) =>
      list.some((other) => other.id === item.id && other.parent?.id === item.parent?.id);
    return [...this.tree.suites.values()].flatMap((suite) => {
      if (lists(exclude, suite.item)) return [];
      const isWhole = !include || lists(include, suite.item);
      const items = itemsOf(suite.item.children).filter(
        (item) => !lists(exclude, item) && (isWhole || lists(include, item)),
      );
      return items.length > 0 || (isWhole && suite.item.error) ? [{ suite, items }] : [];
    });
  }

  private async runSuite(
    { suite, items }: Selection,
    run: vscode.TestRun,
    profile: vscode.TestRunProfile | undefined,
    signal: AbortSignal,
  ) {
    const { runCaseFile } = await import('../../../cases/run');
    const byName = new Map(items.map((item) => [caseNameOf(item), item]));
    let current: vscode.TestItem | undefined;
    return runCaseFile(this.services.workspaces.forFile(suite.scripts[0]?.file ?? suite.file), suite, {
      only: [...byName.keys()],
      update: profile === this.update,
      network: profile === this.record ? 'record' : undefined,
      signal,
      onStart: (name) => run.started((current = byName.get(name)!)),
      onLog: ({ level, message }) =>
        run.appendOutput(terminalText(`${level}: ${message}`), undefined, current),
      onResult(result) {
        const item = byName.get(result.name);
        if (!item) run.errored(suite.item, messageFor(result));
        else if (result.ok) run.passed(item, result.durationMs);
        else run.failed(item, messageFor(result), result.durationMs);
      },
    });
  }
}
