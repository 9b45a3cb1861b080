// Completion, hover and Go to Definition in a cell. None of them runs a UDF.
import * as vscode from 'vscode';
import type { TableInfo } from '../../../model/sql';
import type { FunctionInfo } from '../../../sql/connection';
import { locationOf, rangeIn } from '../services/positions';
import type { OpenNotebook } from './open-notebook';
import { calledNameAt, candidatesAt, writtenName } from './sql-words';

export type Cursor = [open: OpenNotebook, document: vscode.TextDocument, position: vscode.Position];

const { Field, Function: Callable, Struct } = vscode.CompletionItemKind;

const signatureOf = ({ name, parameters }: FunctionInfo) => `${name}(${parameters.join(', ')})`;

async function functionsOf({ workspace }: OpenNotebook): Promise<FunctionInfo[]> {
  return (await workspace.sql()).functions();
}

function tableItem({ name, kind, columns }: TableInfo): vscode.CompletionItem {
  return {
    label: { label: name, description: kind === 'view' ? vscode.l10n.t('view') : vscode.l10n.t('table') },
    kind: Struct,
    insertText: writtenName(name),
    documentation: columns.map((column) => column.name).join(', '),
    sortText: `2${name}`,
  };
}

function columnItems(table: TableInfo): vscode.CompletionItem[] {
  return table.columns.map(({ name, type }) => ({
    label: { label: name, description: table.name },
    kind: Field,
    detail: type,
    insertText: writtenName(name),
    sortText: `0${name}`,
  }));
}

function functionItem(udf: FunctionInfo): vscode.CompletionItem {
  const call = new vscode.SnippetString().appendText(`${udf.name}(`).appendTabstop().appendText(')');
  return {
    label: { label: udf.name, detail: `(${udf.parameters.join(', ')})`, description: 'UDF' },
    kind: Callable,
    documentation: udf.description,
    insertText: call,
    sortText: `1${udf.name}`,
  };
}

export async function completionsAt(...[open, document, position]: Cursor): Promise<vscode.CompletionItem[]> {
  const [text, offset] = [document.getText(), document.offsetAt(position)];
  if (!candidatesAt(text, offset, [])) return [];
  // A database that cannot be read says why when a cell runs. Its functions still complete.
  const [tables, functions] = await Promise.all([open.tables().catch(() => []), functionsOf(open)]);
  const found = candidatesAt(text, offset, tables)!;
  const range = rangeIn(document, found);
  const quote = /^["[`]/.exec(text.slice(found.start, found.end))?.[0] ?? '';
  return [
    ...found.columnsOf.flatMap(columnItems),
    ...(found.functions ? functions.map(functionItem) : []),
    ...found.tables.map(tableItem),
  ].map((item) => ({
    ...item,
    range: range.isSingleLine ? range : undefined,
    filterText: quote + (item.label as vscode.CompletionItemLabel).label,
  }));
}

async function functionAt(...[open, document, position]: Cursor): Promise<FunctionInfo | undefined> {
  const called = calledNameAt(document.getText(), document.offsetAt(position));
  if (called === undefined) return undefined;
  return (await functionsOf(open)).find(({ name }) => name.toLowerCase() === called);
}

export async function definitionAt(...args: Cursor): Promise<vscode.Location | undefined> {
  const location = (await functionAt(...args))?.location;
  return location && locationOf(location);
}

export async function hoverAt(...args: Cursor): Promise<vscode.Hover | undefined> {
  const udf = await functionAt(...args);
  if (!udf) return undefined;
  const text = new vscode.MarkdownString().appendCodeblock(signatureOf(udf), 'typescript');
  return new vscode.Hover(text.appendText(udf.description));
}
