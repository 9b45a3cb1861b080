import path from 'node:path';
import * as vscode from 'vscode';
import { findSessions } from '../../../sessions/control/client';
import { FilesOnDisk } from '../../../sessions/files/on-disk';
import { idsOf } from '../../../sessions/key';
import type { SessionManager } from '../../../sessions/manager';
import { checkedKey, needsOf, type ConnectRequest } from '../../../sessions/request';
import { shortHash } from '../../../base/hash';
import { resolveHome } from '../../../store/home';
import { openSessions, type Workspace } from '../../../workspace';
import type { Services } from '../services/services';
import type { ShownSession } from './nodes';

const NO_FOLDER = 'an empty window';

/** The sessions on this machine. The window owns one manager for each folder, whose sessions outlive it. */
export class LocalSessions {
  private readonly managers = new Map<
    Workspace | undefined,
    { manager: Promise<SessionManager>; started: Promise<void> }
  >();

  constructor(private readonly services: Services) {}

  async list(): Promise<ShownSession[]> {
    const open = this.services.workspaces.all();
    // Adopts at every listing: after a reload, the old window may give up its sessions later than this one starts.
    // An empty window has a workspace too, once there is a tool folder.
    const folders =
      open.length > 0 && vscode.workspace.workspaceFolders?.length ? open : [...open, undefined];
    for (const manager of await Promise.all(folders.map((workspace) => this.managerFor(workspace))))
      await manager.adopt();
    return (await findSessions(resolveHome())).map(({ key, pid, net, root, folder, sandboxes }) => ({
      id: shortHash(sandboxes[0]?.id ?? folder),
      ...(key === undefined ? { sessionId: sandboxes[0]?.id ?? '', userId: '' } : idsOf(key)),
      owner: pid === process.pid ? undefined : { pid },
      folderName: root && this.folderNameOf(root),
      net,
      sandboxes,
      files: new FilesOnDisk(folder),
      release: () => Promise.all(sandboxes.map((sandbox) => sandbox.release())),
    }));
  }

  async has(workspace: Workspace | undefined, sessionId: string): Promise<boolean> {
    return (await this.managerFor(workspace)).sandboxesOf(checkedKey({ sessionId })).length > 0;
  }

  /** The names of the sessions that other windows run for the same folder. */
  async namesInOtherWindows(workspace: Workspace | undefined): Promise<string[]> {
    return (await findSessions(resolveHome()))
      .filter(({ pid, keptFor }) => pid !== process.pid && keptFor === (workspace?.root ?? NO_FOLDER))
      .map(({ key = '' }) => idsOf(key).sessionId);
  }

  async connect(
    workspace: Workspace | undefined,
    request: ConnectRequest,
    net?: readonly string[],
  ): Promise<void> {
    const { signal, onProgress, onLog } = request;
    const manager = await this.managerFor(workspace);
    await manager.connect(checkedKey(request), needsOf(request), { signal, onProgress, onLog, net });
  }

  /** Stops the managers of folders that have left the window. */
  followFolders(): void {
    const open = this.services.workspaces.all();
    this.stopWhere((workspace) => workspace !== undefined && !open.includes(workspace));
  }

  dispose(): void {
    this.stopWhere(() => true);
  }

  private folderNameOf(root: string): string | undefined {
    const { workspaces } = this.services;
    const open = workspaces.all().find((workspace) => workspace.root === root);
    if (!open) return path.basename(root);
    return workspaces.all().length > 1 ? workspaces.nameOf(open) : undefined;
  }

  private async managerFor(workspace: Workspace | undefined): Promise<SessionManager> {
    let entry = this.managers.get(workspace);
    if (!entry) {
      const manager =
        workspace?.newSessionManager({ keptFor: workspace.root }) ?? openSessions({ keptFor: NO_FOLDER });
      this.managers.set(workspace, (entry = { manager, started: manager.then((made) => made.start()) }));
    }
    await entry.started;
    return entry.manager;
  }

  private stopWhere(test: (workspace: Workspace | undefined) => boolean): void {
    for (const [workspace, { manager }] of this.managers) {
      if (!test(workspace)) continue;
      this.managers.delete(workspace);
      manager.then((made) => made.stop()).catch((thrown: unknown) => this.services.errors.record(thrown));
    }
  }
}
