import fs from 'node:fs';
import * as vscode from 'vscode';
import { MoveLog } from '../../../access/move-log';
import { kindOf } from '../../../kinds';
import type { LoggedCall } from '../../../model/logged-call';
import { callLogFolder } from '../../../store/call-log';
import { makePrivateFolder } from '../../../store/disk';
import { confirm, notify } from '../services/notify';
import { pick } from '../services/pick';
import type { Services } from '../services/services';
import { CALL_LOG_SETTING, logsCalls } from '../services/settings';
import { plain } from '../services/text';
import { callItem, hasFailed, inputOf, summaryOf, type CallRow } from './rows';

const MOST_SHOWN = 200;
const REDRAW_MS = 200;

/** The calls of the window's folders, newest first. It follows the log on disk, which any process may add to. */
export class CallsTree {
  /** The editor keeps a row's selection and buttons only while it is the same object. */
  private readonly known = new WeakMap<LoggedCall, CallRow>();
  private readonly moves: MoveLog;
  /** The files whose scripts run in the panel. */
  private runnable = new Set<string>();
  private onlyFailed = false;
  private watcher: fs.FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Services,
    private readonly view: vscode.TreeView<CallRow>,
    private readonly changed: vscode.EventEmitter<void>,
  ) {
    this.moves = new MoveLog(services.store);
    services.on(services.workspaces.onDidChangeScripts, () => this.redrawSoon());
    services.on(
      vscode.workspace.onDidChangeConfiguration,
      (event) => event.affectsConfiguration(CALL_LOG_SETTING) && this.redrawSoon(),
    );
    services.own({
      dispose: () => {
        clearTimeout(this.timer);
        this.watcher?.close();
      },
    });
  }

  async rows(): Promise<CallRow[]> {
    this.watch();
    const { workspaces } = this.services;
    await workspaces.listed();
    const inPanel = workspaces.scripts().filter(({ script }) => !kindOf(script).editor.runCommand);
    this.runnable = new Set(inPanel.map(({ script }) => script.file));
    const lists = await Promise.all(workspaces.all().map(({ calls }) => calls.list()));
    // Nested folders list the same call.
    const calls = [...new Map(lists.flat().map((call) => [call.id, call])).values()]
      .filter((call) => !this.onlyFailed || hasFailed(call))
      .sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    this.view.description = this.onlyFailed ? vscode.l10n.t('only failed') : undefined;
    this.view.message = messageFor(calls.length);
    return calls.slice(0, MOST_SHOWN).map((call) => {
      if (!this.known.has(call)) this.known.set(call, { call });
      return this.known.get(call)!;
    });
  }

  itemOf(row: CallRow): vscode.TreeItem {
    const { file } = row.call;
    return callItem(
      row,
      !!file && (this.runnable.has(file) || this.runnable.has(this.moves.currentPathOf(file))),
    );
  }

  /** For a command from the palette. */
  async choose(): Promise<CallRow | undefined> {
    const items = (await this.rows()).map((row) => ({
      label: plain(row.call.tool),
      description: plain(summaryOf(row.call)),
      detail: plain(inputOf(row.call)),
      row,
    }));
    if (items.length === 0) return void notify('info', vscode.l10n.t('No call is logged yet.'));
    const options = { matchOnDescription: true, matchOnDetail: true };
    return (await pick(items, vscode.l10n.t('Choose a call'), options))?.row;
  }

  async filter(onlyFailed: boolean): Promise<void> {
    this.onlyFailed = onlyFailed;
    await vscode.commands.executeCommand('setContext', 'toolcrib.onlyFailedCalls', onlyFailed);
    this.changed.fire();
  }

  async clear(): Promise<void> {
    const detail = vscode.l10n.t('The calls cannot be brought back. Saved cases stay.');
    if (!(await confirm(vscode.l10n.t('Clear the call log?'), vscode.l10n.t('Clear'), detail))) return;
    for (const { calls } of this.services.workspaces.all()) await calls.clear();
    this.changed.fire();
  }

  /** Afresh at each reading, as the folder may have been deleted. */
  private watch(): void {
    const record = (thrown: unknown) => this.services.errors.record(thrown);
    const [folder, old] = [callLogFolder(this.services.store.home), this.watcher];
    try {
      makePrivateFolder(folder);
      this.watcher = fs.watch(folder, () => this.redrawSoon()).on('error', record);
      old?.close();
    } catch (thrown) {
      record(thrown);
    }
  }

  /** At a fixed rate: waiting for a pause would show nothing while an agent is busy. */
  private redrawSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.changed.fire();
    }, REDRAW_MS);
  }
}

/** With no calls there is none, so that the view's welcome text shows. */
function messageFor(count: number): string | undefined {
  if (count > 0 && !logsCalls()) return vscode.l10n.t('The call log is turned off in the settings.');
  return count > MOST_SHOWN ? vscode.l10n.t('The latest {0} of {1} calls.', MOST_SHOWN, count) : undefined;
}
