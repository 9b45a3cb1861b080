import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Checker } from '../../../language/check';
import type { Finding } from '../../../authoring/findings';
import { tryOr } from '../../../base/errors';
import { manualOf } from '../../../catalog/manual';
import { isSourceFile, mayBeScript } from '../../../formats/recognise';
import type { Script } from '../../../model/script';
import type { Workspace } from '../../../workspace';
import { Batcher } from '../services/batcher';
import { realPathOf, uriOf } from '../services/documents';
import type { Services } from '../services/services';
import { hasTab } from '../services/tabs';
import { CONFIG_FILE } from '../../../model/server';
import { diagnosticOf } from './diagnostic';

// Shorter than the catalog watcher's pause, so that the catalog and the checker share one parse.
const PAUSE_MS = 150;

/** A file that should be checked. */
interface Target {
  workspace: Workspace;
  /** Changes with its text. */
  revision: string;
  document?: vscode.TextDocument;
  scripts?: Script[];
}

interface Checked {
  /** All that the findings depend on. */
  stamp: string;
  uri: vscode.Uri;
  workspace: Workspace;
  manuals?: string;
}

function isSource({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === 'file' && (isSourceFile(uri.path) || uri.path.endsWith(`/${CONFIG_FILE}`));
}

/** Keeps the Problems view current, and checks again only the files whose findings may have changed. */
export class Problems {
  /** How many times a file has been checked. */
  checks = 0;
  private readonly collection = vscode.languages.createDiagnosticCollection('toolcrib');
  private readonly checkers = new WeakMap<Workspace, Checker>();
  private readonly checked = new Map<string, Checked>();
  /** The open documents that look like scripts, with their real paths. */
  private readonly open = new Map<vscode.TextDocument, string>();
  private readonly touched = new Set<vscode.TextDocument>();
  private catalogListeners: vscode.Disposable[] = [];
  private readonly passes = new Batcher(PAUSE_MS, () =>
    this.update().catch((thrown) => this.services.errors.record(thrown)),
  );
  private manualsMayDiffer = false;

  constructor(private readonly services: Services) {
    const touch = (document: vscode.TextDocument) => {
      if (!isSource(document)) return;
      this.touched.add(document);
      this.passes.schedule();
    };
    services.own(vscode.Disposable.from(this.passes, this.collection));
    services.on(services.workspaces.onDidChange, () => this.followCatalogs());
    services.on(services.workspaces.onDidDescribe, () => this.passes.schedule());
    services.on(vscode.workspace.onDidOpenTextDocument, touch);
    services.on(vscode.window.tabGroups.onDidChangeTabs, () => this.passes.schedule());
    services.on(vscode.workspace.onDidCloseTextDocument, touch);
    services.on(vscode.workspace.onDidChangeTextDocument, ({ document }) => touch(document));
    services.on(services.workspaces.onDidChangeGrants, () => this.passes.schedule());
    // A run may have installed packages, which tells whether `require` can load them.
    services.on(services.activity.onDidChange, (file) => {
      const known = this.checked.get(file);
      if (known) known.stamp = '';
      this.passes.schedule();
    });
    const lockfiles = vscode.workspace.createFileSystemWatcher('**/toolcrib.lock');
    services.own(lockfiles);
    for (const event of [lockfiles.onDidCreate, lockfiles.onDidChange, lockfiles.onDidDelete]) {
      services.on(event, () => {
        for (const known of this.checked.values()) known.stamp = '';
        this.passes.schedule();
      });
    }
    vscode.workspace.textDocuments.forEach(touch);
    this.followCatalogs();
  }

  /** The findings for a document as it is at this moment, with the root that their paths start at. */
  async of(document: vscode.TextDocument): Promise<{ findings: Finding[]; root: string } | undefined> {
    const file = realPathOf(document.uri);
    if (!mayBeScript(file, document.getText())) return undefined;
    const workspace = this.services.workspaces.forFile(file);
    const checker = await this.checkerOf(workspace);
    return { findings: checker.checkText(file, document.getText()), root: workspace.root };
  }

  private followCatalogs(): void {
    for (const listener of this.catalogListeners) listener.dispose();
    this.catalogListeners = this.services.workspaces.all().map(({ catalog }) =>
      catalog.onDidScan((wasWalk) => {
        this.manualsMayDiffer ||= wasWalk;
        this.passes.schedule();
      }),
    );
    this.passes.schedule();
  }

  private async update(): Promise<void> {
    await this.followDocuments();
    const [targets, manualsMayDiffer] = [this.targets(), this.manualsMayDiffer];
    this.manualsMayDiffer = false;
    for (const [file, { uri }] of this.checked) {
      if (targets.has(file)) continue;
      this.checked.delete(file);
      if (!this.passes.isDisposed) this.collection.delete(uri);
    }
    for (const [file, { workspace, revision, document, scripts = [] }] of targets) {
      const checker = await this.checkerOf(workspace);
      if (this.passes.isDisposed) return;
      const known = this.checked.get(file);
      const manuals =
        manualsMayDiffer || !known?.stamp.startsWith(`${revision}\n`)
          ? scripts.map((script) => script.manual && manualOf(script)).join()
          : known.manuals;
      const namesakes = scripts.flatMap(({ name }) => {
        const named = checker.scriptsNamed(name);
        return [named.length, ...named.slice(0, 6).map((other) => other.file)];
      });
      const hasHints = scripts.some(({ annotations }) => annotations);
      const grants = hasHints && tryOr(() => JSON.stringify(workspace.store.grants.get(file)), '');
      // A computed schema is judged once it has been described.
      const forAgents = scripts.flatMap((script) => [
        checker.excessAt(script),
        workspace.known(script).computed.length,
      ]);
      const stamp = [revision, manuals, grants, ...namesakes, ...forAgents].join('\n');
      if (known?.stamp === stamp && known.workspace === workspace) continue;
      const uri = document?.uri ?? uriOf(file);
      if (known && known.uri.toString() !== uri.toString()) this.collection.delete(known.uri);
      this.checked.set(file, { stamp, uri, workspace, manuals });
      this.checks++;
      const findings = document ? checker.checkText(file, document.getText()) : checker.checkFile(file);
      this.collection.set(
        uri,
        findings.map((finding) => diagnosticOf(finding, workspace.root)),
      );
      await nextTurn();
    }
  }

  private async followDocuments(): Promise<void> {
    for (const document of [...this.touched]) {
      this.touched.delete(document);
      const file = realPathOf(document.uri);
      const isConfig = this.services.workspaces.all().some(({ catalog }) => catalog.servers.file === file);
      const isCandidate = !document.isClosed && (isConfig || mayBeScript(file, document.getText()));
      if (isCandidate) this.open.set(document, file);
      else this.open.delete(document);
      if (isCandidate && !isConfig && document.isDirty)
        await this.services.workspaces.forFile(file).catalog.refresh(file);
    }
  }

  /** Every listed script, and whatever is open, though git ignores it or it lies in no folder. */
  private targets(): Map<string, Target> {
    const { workspaces } = this.services;
    const listed = new Map<string, Target>();
    for (const workspace of workspaces.all()) {
      for (const [file, revision] of workspace.catalog.candidates())
        listed.set(file, { workspace, revision: `disk ${revision}` });
    }
    for (const { workspace, script } of workspaces.scripts()) {
      const target = listed.get(script.file);
      if (target)
        listed.set(script.file, { ...target, workspace, scripts: [...(target.scripts ?? []), script] });
    }
    const targets = new Map<string, Target>();
    for (const [document, file] of this.open) {
      // The editor holds on to a document for minutes after its file is deleted or its folder is closed.
      if (!listed.has(file) && !hasTab(document.uri, vscode.TabInputText)) continue;
      const { workspace = workspaces.forFile(file), scripts, revision: onDisk } = listed.get(file) ?? {};
      const revision = document.isDirty ? `edit ${document.version}` : `saved ${document.version} ${onDisk}`;
      targets.set(file, { workspace, scripts, document, revision });
    }
    for (const [file, target] of listed) if (!targets.has(file)) targets.set(file, target);
    return targets;
  }

  private async checkerOf(workspace: Workspace): Promise<Checker> {
    const checker =
      this.checkers.get(workspace) ?? new (await import('../../../language/check')).Checker(workspace);
    this.checkers.set(workspace, checker);
    return checker;
  }
}
