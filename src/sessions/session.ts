import { randomBytes } from 'node:crypto';
import type { SessionRecord } from './folders';
import { Quota, type QuotaLimits } from './quota';
import type { SessionEnvironment } from './session-environment';
import { LocalSandbox, type SandboxConfig } from './sandbox';
import type { SandboxType } from './types/sandbox-type';
import { SessionScripts } from './session-scripts';

export interface SessionConfig extends Pick<SessionRecord, 'key' | 'address' | 'keptFor'> {
  environment: SessionEnvironment;
  mayRunPrograms: boolean;
  idleMs: number;
  limits: QuotaLimits;
}

type SandboxOrigin = Partial<Pick<SandboxConfig, 'id' | 'createdAt' | 'variables'>>;

/** The sandboxes that share one folder. It ends their processes when none has been used for a while. */
export class Session {
  /** Oldest first. */
  readonly sandboxes: LocalSandbox[] = [];
  private readonly sessionScripts: SessionScripts;
  private readonly quota: Quota;
  private readonly idleTimer: NodeJS.Timeout;

  constructor(readonly config: SessionConfig) {
    this.sessionScripts = new SessionScripts(config.environment);
    this.quota = new Quota(config.limits, config.environment.folder.path, () =>
      this.sandboxes.map(({ processes }) => processes),
    );
    this.idleTimer = setTimeout(() => void this.stopIfIdle(), config.idleMs).unref();
  }

  /** A sandbox that is not started, and not yet part of the session. */
  prepare(type: SandboxType, origin: SandboxOrigin = {}): LocalSandbox {
    return new LocalSandbox({
      ...this.config,
      type,
      id: `${type.name}-${randomBytes(12).toString('hex')}`,
      createdAt: Date.now(),
      ...origin,
      sessionScripts: this.sessionScripts,
      quota: this.quota,
      onFolderLost: () => this.startEmpty(),
      onWorkEnd: () => void this.idleTimer.refresh(),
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
    this.quota.close();
    await Promise.all(this.sandboxes.map((sandbox) => sandbox.close()));
    await this.sessionScripts.endProcesses();
  }

  private save(all: readonly LocalSandbox[]): Promise<void> {
    const { key, address, keptFor, environment } = this.config;
    const sandboxes = all.map(({ id, type, createdAt }) => ({ id, type, createdAt }));
    return environment.folder.write({ key, net: environment.net, address, keptFor, sandboxes });
  }

  /** Processes that still run see the deleted folder, so they end. */
  private async startEmpty(): Promise<void> {
    for (const { processes } of this.sandboxes) processes.noteFileLoss('its folder was deleted');
    await Promise.all(this.sandboxes.map(({ processes }) => processes.end()));
    await this.save(this.sandboxes);
  }

  private async stopIfIdle(): Promise<void> {
    if (!this.sandboxes.every((sandbox) => sandbox.idle)) return;
    const ending = this.sandboxes.map(({ processes }) => processes.end('the session was idle'));
    await Promise.all([...ending, this.sessionScripts.endProcesses()]);
  }
}
