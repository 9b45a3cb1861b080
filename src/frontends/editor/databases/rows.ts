import path from 'node:path';
import * as vscode from 'vscode';
import type { ColumnInfo, IndexInfo, TableInfo } from '../../../model/sql';

/** A row of the Databases view, which is what its menu commands receive. */
export interface DatabaseRow {
  file: string;
  table?: string;
  item: vscode.TreeItem;
  /** Absent for a database, whose tables are read when it is expanded. */
  children?: DatabaseRow[];
}

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

export function databaseRow(file: string, shownPath: string): DatabaseRow {
  const folder = path.dirname(shownPath);
  const item: vscode.TreeItem = {
    id: file,
    label: path.basename(file),
    description: folder === '.' ? undefined : folder,
    tooltip: file,
    iconPath: new vscode.ThemeIcon('database'),
    collapsibleState: Collapsed,
    contextValue: 'database',
  };
  return { file, item };
}

function columnItem({ name, type, primaryKey, notNull }: ColumnInfo): vscode.TreeItem {
  const constraint = primaryKey ? 'primary key' : notNull ? 'not null' : '';
  return {
    label: name,
    description: [type.toLowerCase(), constraint].filter(Boolean).join(', '),
    iconPath: new vscode.ThemeIcon(primaryKey ? 'key' : 'symbol-field'),
  };
}

function indexItem({ name, unique, columns }: IndexInfo): vscode.TreeItem {
  const keys = columns.map((column) => column ?? vscode.l10n.t('an expression')).join(', ');
  return {
    label: name,
    description: unique ? vscode.l10n.t('unique index on {0}', keys) : vscode.l10n.t('index on {0}', keys),
    iconPath: new vscode.ThemeIcon('list-ordered'),
  };
}

export function tableRow(file: string, { name, kind, columns, indexes, problem }: TableInfo): DatabaseRow {
  const target = { file, table: name };
  const details = [...columns.map(columnItem), ...indexes.map(indexItem)];
  const item: vscode.TreeItem = {
    id: `${file}/${name}`,
    label: name,
    description: problem ?? (kind === 'view' ? vscode.l10n.t('view') : undefined),
    iconPath: new vscode.ThemeIcon(problem ? 'warning' : kind === 'view' ? 'eye' : 'table'),
    collapsibleState: details.length > 0 ? Collapsed : None,
    contextValue: 'table',
    command: { command: 'toolcrib.showTable', title: vscode.l10n.t('Show Rows'), arguments: [target] },
  };
  return { ...target, item, children: details.map((detail) => ({ file, item: detail, children: [] })) };
}

export function noteRow(file: string, label: string, icon: string, tooltip?: string): DatabaseRow {
  return { file, item: { label, tooltip, iconPath: new vscode.ThemeIcon(icon) }, children: [] };
}
