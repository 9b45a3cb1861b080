import path from 'node:path';
import * as vscode from 'vscode';
import type { Grants } from '../../protocol/grants';
import { grantsFor } from '../../run/grant-advice';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { formatValue, parseValue, type Field } from './fields';

/** An undefined `value` leaves the parameter out. */
export interface Answer {
  value: unknown;
  grants?: Partial<Grants>;
}

/** Asks for one parameter in the way that suits its type. Undefined: the user gave up. */
export async function askForField(
  ref: ScriptRef,
  field: Field,
  current: unknown,
): Promise<Answer | undefined> {
  const title = `${ref.script.name}: ${field.name}`;
  if (field.choices) return askForChoice(title, field, field.choices, current);
  return field.isPath
    ? askForPath(title, field, current, ref.workspace.root)
    : askForText(title, field, current);
}

function expectationOf(type: string): string {
  if (type === 'integer') return vscode.l10n.t('Enter a whole number.');
  if (type === 'number') return vscode.l10n.t('Enter a number.');
  if (type === 'array') return vscode.l10n.t('Enter a JSON array, such as ["a", "b"].');
  return vscode.l10n.t('Enter a JSON object, such as {0}.', '{"key": "value"}');
}

export async function askForText(title: string, field: Field, current: unknown): Promise<Answer | undefined> {
  const read = (text: string) =>
    text === '' && !field.required ? { value: undefined } : parseValue(field.type, text);
  const text = await vscode.window.showInputBox({
    title,
    prompt: plain(abridged(field.description, 300)) || undefined,
    placeHolder: field.default === undefined ? field.type : formatValue(field.type, field.default),
    value: formatValue(field.type, current),
    password: field.secret,
    ignoreFocusOut: true,
    validateInput: (typed) => (read(typed) ? undefined : expectationOf(field.type)),
  });
  return text === undefined ? undefined : read(text);
}

async function askForChoice(title: string, field: Field, choices: unknown[], current: unknown) {
  const items = choices
    .map((value) => ({ label: plain(formatValue('string', value)), value }))
    .sort((a, b) => Number(b.value === current) - Number(a.value === current));
  const unset = field.required ? [] : [{ label: vscode.l10n.t('(leave out)'), value: undefined }];
  const placeHolder = abridged(field.description, 200);
  return vscode.window.showQuickPick([...items, ...unset], { title, placeHolder, ignoreFocusOut: true });
}

type PathChoice = vscode.QuickPickItem & { answer(): Promise<Answer | undefined> };

function dialogChoices(root: string): PathChoice[] {
  const defaultUri = vscode.Uri.file(root + path.sep);
  const open = (folder: boolean) => async () =>
    (
      await vscode.window.showOpenDialog({ defaultUri, canSelectFiles: !folder, canSelectFolders: folder })
    )?.[0];
  const save = async () => vscode.window.showSaveDialog({ defaultUri });
  const choice = (
    label: string,
    permission: 'read' | 'write',
    pick: () => Promise<vscode.Uri | undefined>,
  ) => ({
    label,
    description: vscode.l10n.t('allowed for this call'),
    alwaysShow: true,
    async answer() {
      const target = (await pick())?.fsPath;
      return target === undefined
        ? undefined
        : { value: target, grants: grantsFor([{ permission, target }]) };
    },
  });
  return [
    choice(`$(file) ${vscode.l10n.t('Pick a file to read…')}`, 'read', open(false)),
    choice(`$(folder) ${vscode.l10n.t('Pick a folder to read…')}`, 'read', open(true)),
    {
      ...choice(`$(save) ${vscode.l10n.t('Pick a file to write…')}`, 'write', save),
      description: vscode.l10n.t('allowed for this call, with its folder if the file is new'),
    },
    choice(`$(edit) ${vscode.l10n.t('Pick a folder to write in…')}`, 'write', open(true)),
  ];
}

/** A path can be typed, which grants nothing, or picked in a dialog, which grants it. */
async function askForPath(
  title: string,
  field: Field,
  current: unknown,
  root: string,
): Promise<Answer | undefined> {
  const picker = vscode.window.createQuickPick<PathChoice>();
  const dialogs = dialogChoices(root);
  const offer = (typed: string) => {
    const label = plain(typed) || vscode.l10n.t('(leave out)');
    const asTyped = { label, alwaysShow: true, answer: async () => ({ value: typed || undefined }) };
    picker.items = typed !== '' || !field.required ? [asTyped, ...dialogs] : dialogs;
  };
  const placeholder = abridged(field.description, 200) || vscode.l10n.t('Type a path, or pick one');
  Object.assign(picker, { title, placeholder, value: formatValue('string', current), ignoreFocusOut: true });
  offer(picker.value);
  picker.onDidChangeValue(offer);
  const chosen = await new Promise<PathChoice | undefined>((resolve) => {
    picker.onDidAccept(() => {
      // Enter can arrive before the list has caught up with the typing.
      const [selected] = picker.selectedItems;
      resolve(selected && dialogs.includes(selected) ? selected : picker.items[0]);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  return chosen?.answer();
}
