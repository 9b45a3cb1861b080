import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import type { JsonSchema } from '../../../base/json';
import { kindOf } from '../../../kinds';
import type { Outcome } from '../../../model/outcome';
import type { Intent, Run } from '../../../protocol/panel';
import { Panels } from '../panel/panels';
import type { ResultDocuments } from '../panel/result-documents';
import { chooseScript, type ScriptArgument } from '../services/choose-script';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { isWholeServer } from '../../../model/server';
import { chooseTool } from '../servers/choose-tool';
import { InteractiveRuns } from './interactive-runs';

const DOUBLE_CLICK_MS = 500;
const DESCRIBES_PARAMETERS = [
  'properties',
  'required',
  'additionalProperties',
  'allOf',
  'anyOf',
  'oneOf',
  '$ref',
];

function takesParameters(schema: JsonSchema = {}): boolean {
  return DESCRIBES_PARAMETERS.some((keyword) => Object.keys(schema[keyword] ?? {}).length > 0);
}

/** What Run Tool, Run Again and Debug Tool do. */
export class RunCommands {
  readonly panels: Panels;
  private readonly runner: InteractiveRuns;
  private lastClick: { on: string; at: number; outcome: Promise<Outcome | undefined> } | undefined;

  constructor(
    private readonly services: Services,
    documents: ResultDocuments,
  ) {
    this.runner = new InteractiveRuns(services);
    this.panels = services.own(new Panels({ services, runner: this.runner, documents }));
  }

  /** Menus and lenses pass a row or a Uri; a program passes a name or parameters, and is asked nothing. */
  start(intent: Intent, target: ScriptArgument, params?: unknown): Promise<Outcome | undefined> {
    return typeof target === 'string' || (target instanceof vscode.Uri && params !== undefined)
      ? this.runner.runUnattended(target, params ?? {}, intent)
      : this.beginOnce(target, intent, intent === 'debug');
  }

  runAgain(target: ScriptArgument): Promise<Outcome | undefined> {
    const script = this.runner.lastScript;
    return target ? this.beginOnce(target, 'run', true) : this.begin(script && { script }, 'run', true);
  }

  /** Shows a call that was made elsewhere, with its input in the form. With an `intent`, makes it again. */
  async show(ref: ScriptRef, run: Run, intent?: Intent): Promise<Outcome | undefined> {
    if (!this.services.trust.check()) return undefined;
    const { session } = this.panels.open(await this.runner.described(ref));
    await session.refresh();
    session.adopt(run);
    return intent && session.start({ intent });
  }

  /** A lens or a row's button sends its command at both clicks of a double click. */
  private beginOnce(argument: ScriptArgument, intent: Intent, reuse: boolean): Promise<Outcome | undefined> {
    if (typeof argument !== 'object') return this.begin(argument, intent, reuse);
    const on = `${intent} ${reuse} ${argument instanceof vscode.Uri ? argument.fsPath : scriptId(argument.script)}`;
    const at = performance.now();
    if (this.lastClick?.on !== on || at - this.lastClick.at > DOUBLE_CLICK_MS)
      this.lastClick = { on, at, outcome: this.begin(argument, intent, reuse) };
    return this.lastClick.outcome;
  }

  /** Starts at once where there is nothing to enter, or where `reuse` is set and there is an earlier input. */
  private async begin(
    argument: ScriptArgument,
    intent: Intent,
    reuse: boolean,
  ): Promise<Outcome | undefined> {
    const { services, runner, panels } = this;
    if (!services.trust.check()) return undefined;
    runner.isChoosing = true;
    const chosen = await chooseScript(services.workspaces, argument, {
      placeHolder:
        intent === 'run' ? vscode.l10n.t('Choose a tool to run') : vscode.l10n.t('Choose a tool to debug'),
      filter: (script) => intent === 'run' || !kindOf(script).editor.runCommand,
      ask: true,
      none: vscode.l10n.t('There is no tool here. Make one with "Toolcrib: New Script".'),
    }).finally(() => (runner.isChoosing = false));
    if (!chosen) return undefined;
    const { name } = chosen.script;
    const { runCommand } = kindOf(chosen.script).editor;
    if (runCommand) {
      if (intent === 'run') return vscode.commands.executeCommand<Outcome | undefined>(runCommand, chosen);
      return void notify('info', vscode.l10n.t('Only a tool can be debugged, and {0} is not one.', name));
    }
    const tool = isWholeServer(chosen.script)
      ? await chooseTool(services, chosen, () => runner.askDeclared(chosen))
      : chosen;
    if (!tool) return undefined;
    const ref = await runner.described(tool);
    const panel = panels.open(ref);
    await panel.session.refresh();
    if (!takesParameters(ref.script.inputSchema) || (reuse && panel.session.hasInput))
      return panel.session.start({ intent });
    panel.focus(intent);
    return undefined;
  }
}
