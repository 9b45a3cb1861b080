import path from 'node:path';
import * as vscode from 'vscode';
import { CASES_SUFFIX } from '../../../catalog/case-files';
import { CASE_FILE_BYTES, type PlacedCase } from '../../../cases/case';
import type { CaseFile } from '../../../cases/discovery';
import { messageOf } from '../../../base/errors';
import { FileSnapshot } from '../../../store/file-snapshot';
import { shortPath } from '../services/choose-script';
import type { Services } from '../services/services';
import { plain } from '../services/text';

const QUIET_MS = 150;

export interface Suite extends CaseFile {
  item: vscode.TestItem;
  /** The file as its cases were last read from it. */
  read: FileSnapshot;
}

export function itemsOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return [...collection].map(([, item]) => item);
}

/** One item for each case file, and one below it for each case, kept in step with the disk. */
export class CaseTree {
  readonly controller = vscode.tests.createTestController('toolcrib.cases', 'Toolcrib');
  /** By case file. */
  readonly suites = new Map<string, Suite>();

  constructor(private readonly services: Services) {
    const later = services.debounced(QUIET_MS, () => this.refresh());
    const watcher = services.own(vscode.workspace.createFileSystemWatcher(`**/*${CASES_SUFFIX}`));
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(later);
    services.on(services.workspaces.onDidChangeScripts, later);
    services.own(this.controller);
    this.controller.refreshHandler = () => this.refresh();
    this.controller.resolveHandler = () => this.refresh();
  }

  async refresh(): Promise<void> {
    const { workspaces } = this.services;
    await workspaces.listed();
    const [{ caseFilesBeside }, { readCases }] = await Promise.all([
      import('../../../cases/discovery'),
      import('../../../cases/file'),
    ]);
    const found = caseFilesBeside(workspaces.scripts().map(({ script }) => script));
    const files = new Set(found.map(({ file }) => file));
    for (const file of [...this.suites.keys()].filter((known) => !files.has(known))) {
      this.suites.delete(file);
      this.controller.items.delete(file);
    }
    for (const caseFile of found) this.show(caseFile, readCases);
  }

  private show({ file, scripts }: CaseFile, readCases: (file: string) => PlacedCase[]): void {
    const known = this.suites.get(file);
    const item = known?.item ?? this.controller.createTestItem(file, file, vscode.Uri.file(file));
    item.label = plain(scripts.length === 1 ? scripts[0]!.name : path.basename(file));
    item.description = plain(shortPath(this.services.workspaces.forFile(scripts[0]?.file ?? file), file));
    if (!known) this.controller.items.add(item);
    const isCurrent = known?.read.isCurrent();
    this.suites.set(file, {
      file,
      scripts,
      item,
      read: isCurrent ? known!.read : new FileSnapshot(file, CASE_FILE_BYTES),
    });
    if (isCurrent) return;
    try {
      item.children.replace(readCases(file).map((saved) => this.itemFor(saved, item)));
      item.error = undefined;
    } catch (thrown) {
      item.children.replace([]);
      item.error = messageOf(thrown);
    }
  }

  private itemFor({ name, line }: PlacedCase, parent: vscode.TestItem): vscode.TestItem {
    const id = encodeURIComponent(JSON.stringify(name));
    const item = parent.children.get(id) ?? this.controller.createTestItem(id, plain(name), parent.uri);
    item.range = new vscode.Range(line - 1, 0, line - 1, 0);
    return item;
  }
}

/** An id may not hold every character that a name may. */
export function caseNameOf({ id }: vscode.TestItem): string {
  return JSON.parse(decodeURIComponent(id)) as string;
}
