import * as vscode from 'vscode';
import { isRecord } from '../../protocol/json';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import type { Call } from './call';
import { askForField, askForText, type Answer } from './field-prompts';
import { fieldsOf, formatValue, type Field } from './fields';

interface Draft extends Call {
  params: Record<string, unknown>;
}

/**
 * Asks for each required parameter in turn. Where there are optional ones too, or an earlier call to
 * start from, a list then shows them all for review.
 */
export async function askForCall(ref: ScriptRef, previous: Call | undefined): Promise<Call | undefined> {
  const fields = fieldsOf(ref.script.inputSchema);
  if (fields.length === 0) return { params: {}, picked: {} };
  const earlier = isRecord(previous?.params) ? previous.params : {};
  let draft: Draft = { params: earlier, picked: previous?.picked ?? {} };
  for (const field of fields.filter(({ name, required }) => required && !Object.hasOwn(earlier, name))) {
    const answer = await askForField(ref, field, undefined);
    if (!answer) return undefined;
    draft = withAnswer(draft, field.name, answer);
  }
  return previous || fields.some(({ required }) => !required) ? review(ref, fields, draft) : draft;
}

function withAnswer(draft: Draft, name: string, { value, grants }: Answer): Draft {
  const { [name]: old, ...params } = draft.params;
  const { [name]: oldGrants, ...picked } = draft.picked;
  const kept = grants ?? (value === old ? oldGrants : undefined);
  return {
    params: value === undefined ? params : { ...params, [name]: value },
    picked: kept ? { ...picked, [name]: kept } : picked,
  };
}

function valueText(field: Field, value: unknown): string {
  if (value !== undefined) return field.secret ? '••••••' : formatValue(field.type, value);
  if (field.default === undefined) return vscode.l10n.t('not set');
  return vscode.l10n.t('{0} (default)', formatValue(field.type, field.default));
}

async function editAsJson(ref: ScriptRef, draft: Draft): Promise<Draft> {
  const whole = { name: '', description: '', type: 'object', required: true, secret: false, isPath: false };
  const params = (await askForText(ref.script.name, whole, draft.params))?.value;
  if (!isRecord(params)) return draft;
  const picked = Object.entries(draft.picked).filter(([name]) => params[name] === draft.params[name]);
  return { params, picked: Object.fromEntries(picked) };
}

async function review(ref: ScriptRef, fields: Field[], draft: Draft): Promise<Call | undefined> {
  const fieldItems = fields.map((field) => ({
    label: plain(field.name),
    iconPath: new vscode.ThemeIcon('symbol-field'),
    description: plain(abridged(valueText(field, draft.params[field.name]), 80)),
    detail: plain(abridged(field.description, 200)),
    async edit() {
      const answer = await askForField(ref, field, draft.params[field.name]);
      return answer ? withAnswer(draft, field.name, answer) : draft;
    },
  }));
  const items: (vscode.QuickPickItem & { edit?: () => Promise<Draft> })[] = [
    { label: vscode.l10n.t('Run'), iconPath: new vscode.ThemeIcon('play') },
    { label: vscode.l10n.t('parameters'), kind: vscode.QuickPickItemKind.Separator },
    ...fieldItems,
    {
      label: vscode.l10n.t('Edit as JSON…'),
      iconPath: new vscode.ThemeIcon('json'),
      edit: () => editAsJson(ref, draft),
    },
  ];
  const chosen = await vscode.window.showQuickPick(items, {
    title: ref.script.name,
    placeHolder: vscode.l10n.t('Press Enter to run, or choose a parameter to change'),
    ignoreFocusOut: true,
  });
  return chosen?.edit ? review(ref, fields, await chosen.edit()) : chosen && draft;
}
