import * as vscode from 'vscode';
import type { TableInfo } from '../../../model/sql';
import type { Connection } from '../../../sql/connection';
import { isDatabaseFile } from '../../../sql/files/recognise';
import { shortPath } from '../services/choose-script';
import { realPathOf } from '../services/documents';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import { plain } from '../services/text';

/** As in manifest.json. */
export const DATABASE_EXTENSIONS = ['db', 'sqlite', 'sqlite3', 'db3'];
export const DATABASE_GLOB = `**/*.{${DATABASE_EXTENSIONS.join(',')}}`;

const MOST_FILES = 1000;

/** The SQLite files of the open folders. */
export async function findDatabases(): Promise<string[]> {
  const found = await vscode.workspace.findFiles(DATABASE_GLOB, '**/{node_modules,.git}/**', MOST_FILES);
  const databases: string[] = [];
  for (const file of new Set(found.map(realPathOf))) if (await isDatabaseFile(file)) databases.push(file);
  return databases.sort();
}

export function shownPathOf({ workspaces }: Services, file: string): string {
  const workspace = workspaces.forFile(file);
  if (!workspaces.all().includes(workspace)) return file;
  const folder = workspaces.all().length > 1 ? `${workspaces.nameOf(workspace)}/` : '';
  return folder + shortPath(workspace, file);
}

export async function databaseItems(
  services: Services,
): Promise<(vscode.QuickPickItem & { file: string })[]> {
  const iconPath = new vscode.ThemeIcon('database');
  return (await findDatabases()).map((file) => ({
    label: plain(shownPathOf(services, file)),
    iconPath,
    file,
  }));
}

export async function connectTo({ trust, workspaces }: Services, file: string): Promise<Connection> {
  trust.assert();
  const connection = (await workspaces.forFile(file).sql()).connect({ db: file });
  connection.onNotice(({ kind, message }) => kind === 'event-failed' && void notify('warning', message));
  return connection;
}

/** Closes the connection afterwards, so that no guest keeps the database open. */
export async function withConnection<T>(
  services: Services,
  file: string,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = await connectTo(services, file);
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}

export function tablesOf(services: Services, file: string): Promise<TableInfo[]> {
  return withConnection(services, file, (connection) => connection.schema());
}
