import * as vscode from 'vscode';
import { maskerFor } from '../../../access/masking';
import { ToolcribError } from '../../../base/errors';
import { kindOf } from '../../../kinds';
import type { Observer, Outcome } from '../../../model/outcome';
import { quoteName } from '../../../model/sql';
import { scriptId, type FunctionParameter, type Script } from '../../../model/script';
import type { Workspace } from '../../../workspace';
import { chooseScript, fullyDescribed, type ScriptArgument } from '../services/choose-script';
import { notify } from '../services/notify';
import { askText } from '../services/pick';
import { logWriter, withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import { literalOf, parseArgument } from './udf-arguments';

/** An aggregate is asked for one value for each row. */
const ROWS: FunctionParameter = { name: 'values', optional: true, rest: true };

function askFor(script: Script, parameter: FunctionParameter, value?: string): Thenable<string | undefined> {
  const { name, type, optional, rest } = parameter;
  return askText({
    title: plain(`${script.name}: ${rest ? '...' : ''}${name}${type ? ` (${abridged(type, 40)})` : ''}`),
    prompt: vscode.l10n.t("A number, null, or text. Quotes make text of anything: '42'."),
    placeHolder: optional || rest ? vscode.l10n.t('Leave empty to pass no more arguments') : undefined,
    value,
  });
}

/** The arguments as typed. Undefined if the user cancelled. */
async function askForArguments(script: Script, previous: string[]): Promise<string[] | undefined> {
  const typed: string[] = [];
  for (const parameter of script.aggregate ? [ROWS] : (script.entry?.parameters ?? [])) {
    do {
      const text = await askFor(script, parameter, previous[typed.length]);
      if (text === undefined) return undefined;
      if (text === '' && (parameter.optional || parameter.rest)) return typed;
      typed.push(text);
    } while (parameter.rest);
  }
  return typed;
}

/** Through SQLite rather than JSON, so that arguments and result have the types that a query would give them. */
async function select(workspace: Workspace, expression: string, observer: Observer): Promise<Outcome> {
  const outcome = await workspace.query(`select ${expression}`, observer);
  return outcome.ok ? { ...outcome, value: outcome.value[0]?.rows[0]?.[0] } : outcome;
}

/** For the call log. What JSON cannot hold is kept as SQL writes it. */
const asJson = (value: unknown) =>
  typeof value === 'bigint' || value instanceof Uint8Array ? literalOf(value) : value;

/** Run Tool, for a UDF. `typedBefore` holds each script's last arguments. */
export async function runUdf(
  services: Services,
  argument: ScriptArgument,
  typedBefore: Map<string, string[]>,
): Promise<Outcome | undefined> {
  if (!services.trust.check()) return undefined;
  const chosen = await chooseScript(services.workspaces, argument, {
    placeHolder: vscode.l10n.t('Choose a SQL function to run'),
    filter: (script) => kindOf(script).sqlFunction,
    none: vscode.l10n.t('There is no SQL function here. Add one with "Toolcrib: New Script".'),
  });
  if (!chosen) return undefined;
  if (chosen.script.error) throw ToolcribError.fromInfo(chosen.script.error);
  const { workspace, script } = await fullyDescribed(services, chosen);
  const { name } = script;
  const typed = await askForArguments(script, typedBefore.get(scriptId(script)) ?? []);
  if (!typed) return undefined;
  typedBefore.set(scriptId(script), typed);

  const values = typed.map(parseArgument).map(literalOf);
  const literals = values.join(', ');
  const rows = values.length > 0 ? `(values (${values.join('), (')}))` : '(select 0 as column1) where 0';
  const expression = quoteName(name) + (script.aggregate ? `(column1) from ${rows}` : `(${literals})`);
  const onLog = logWriter(services.log, name);
  const params = typed.map(parseArgument).map(asJson);
  const masker = await maskerFor(workspace, script);
  let outcome!: Outcome;
  await withProgress(vscode.l10n.t('Running {0}', name), (observer) =>
    services.activity.track(script, () =>
      workspace.calls.track(
        { origin: { source: 'editor' }, target: script, params },
        { ...observer, onLog, masker },
        async (tracked) => {
          outcome = await select(workspace, expression, { ...observer, onLog: tracked.onLog });
          return outcome.ok ? { ...outcome, value: asJson(outcome.value) } : { ...outcome, value: undefined };
        },
      ),
    ),
  );
  const call = abridged(`${name}(${literals})`, 200);
  const again = {
    title: vscode.l10n.t('Run Again'),
    run: () => vscode.commands.executeCommand('toolcrib.runUdf', chosen),
  };
  if (outcome.ok) {
    const result = literalOf(outcome.value);
    const text = typeof outcome.value === 'string' ? outcome.value : result;
    const copy = { title: vscode.l10n.t('Copy'), run: () => vscode.env.clipboard.writeText(text) };
    services.log.info(`${call} = ${result.slice(0, 10_000)}`);
    void notify('info', `${call} = ${abridged(result, 600)}`, again, copy);
  } else
    void services.errors.show(ToolcribError.fromInfo(outcome.error), { subject: call, actions: [again] });
  return outcome;
}
