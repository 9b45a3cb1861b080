import { randomBytes } from 'node:crypto';
import type { Variables } from '../protocol/session-guest';
import type { SessionRecord } from './folders';
import type { Parts } from './parts';
import type { SessionEnvironment } from './session-environment';
import { LocalSandbox } from './sandbox';
import type { SandboxType } from './types/sandbox-type';
import { WorkspaceTools } from './workspace-tools';

export interface SessionSetting extends Pick<SessionRecord, 'key' | 'address' | 'keptFor'> {
  parts: Parts;
  place: SessionEnvironment;
  mayRunPrograms: boolean;
  idleMs: number;
}

interface SandboxOrigin {
  id?: string;
  createdAt?: number;
  environment?: Variables;
}

/** The sandboxes that share one folder. It ends their processes when none has been used for a while. */
export class Session {
  /** Oldest first. */
  readonly sandboxes: LocalSandbox[] = [];
  private readonly workspaceTools: WorkspaceTools;
  private readonly idleTimer: NodeJS.Timeout;

  constructor(readonly setting: SessionSetting) {
    this.workspaceTools = new WorkspaceTools(setting.parts, setting.place);
    this.idleTimer = setTimeout(() => void this.rest(), setting.idleMs).unref();
  }

  /** A sandbox that is not started, and not yet part of the session. */
  prepare(type: SandboxType, origin: SandboxOrigin = {}): LocalSandbox {
    const { parts, place, key, mayRunPrograms } = this.setting;
    const {
      id = `${type.name}-${randomBytes(12).toString('hex')}`,
      createdAt = Date.now(),
      environment,
    } = origin;
    const { workspaceTools } = this;
    const onRest = () => void this.idleTimer.refresh();
    return new LocalSandbox({
      parts,
      place,
      key,
      mayRunPrograms,
      id,
      type,
      createdAt,
      environment,
      workspaceTools,
      onRest,
    });
  }

  async add(sandboxes: readonly LocalSandbox[]): Promise<void> {
    await this.save([...this.sandboxes, ...sandboxes]);
    this.sandboxes.push(...sandboxes);
  }

  async remove(sandbox: LocalSandbox): Promise<void> {
    this.sandboxes.splice(this.sandboxes.indexOf(sandbox), 1);
    await sandbox.close();
    await this.save(this.sandboxes);
  }

  /** Ends every process for good, and leaves the folder. */
  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    await Promise.all(this.sandboxes.map((sandbox) => sandbox.close()));
    await this.workspaceTools.endProcesses();
  }

  private save(all: readonly LocalSandbox[]): Promise<void> {
    const { key, address, keptFor, place } = this.setting;
    const sandboxes = all.map(({ id, type, createdAt }) => ({ id, type, createdAt }));
    return place.folder.write({ key, net: place.net, address, keptFor, sandboxes });
  }

  private async rest(): Promise<void> {
    if (!this.sandboxes.every((sandbox) => sandbox.idle)) return;
    const ending = this.sandboxes.map(({ processes }) => processes.end('the session was idle'));
    await Promise.all([...ending, this.workspaceTools.endProcesses()]);
  }
}
