import path from 'node:path';
import { ToolcribError } from '../base/errors';
import type { Observer } from '../model/outcome';
import type { ProgramRequest, Variables } from '../protocol/session-guest';
import { Semaphore } from '../base/semaphore';
import type { SessionEnvironment } from './session-environment';
import { SandboxGuest } from './sandbox-guest';
import type { SandboxType } from './types/sandbox-type';

export interface ProcessConfig {
  environment: SessionEnvironment;
  id: string;
  type: SandboxType;
  variables?: Variables;
  /** False below level `os`, unless the user opted in. */
  mayRunPrograms: boolean;
  /** Called when the session's folder was found deleted, and has been made again. */
  onFolderLost(): Promise<void>;
}

/** Starts a sandbox's guest, installing what its type needs, and starts another when that one has ended. */
export class SandboxProcesses {
  private readonly mutex = new Semaphore(1);
  private guest: SandboxGuest | undefined;
  private packageFolder = '';
  private loss: string | undefined;
  private fileLoss: string | undefined;

  constructor(private readonly config: ProcessConfig) {}

  get current(): SandboxGuest | undefined {
    return this.guest?.process.alive ? this.guest : undefined;
  }

  async ensure(observer: Observer): Promise<SandboxGuest> {
    if (this.config.environment.folder.restore()) await this.config.onFolderLost();
    return (
      this.current ?? this.mutex.run('', observer.signal, async () => this.current ?? this.start(observer))
    );
  }

  /** `why` completes "State was lost, because…" in the next result. */
  end(why?: string): Promise<void> {
    return this.mutex.run('', undefined, async () => {
      const { guest } = this;
      this.guest = undefined;
      if (guest) this.loss ??= why;
      await guest?.kill();
    });
  }

  noteLoss(why: string): void {
    this.loss = why;
  }

  noteFileLoss(why: string): void {
    this.fileLoss = why;
  }

  /** What the next result should say, once. */
  takeNotice(): string | undefined {
    const { loss, fileLoss } = this;
    this.loss = this.fileLoss = undefined;
    if (fileLoss)
      return `The session's files and state were lost, because ${fileLoss}. It has started empty.`;
    if (!loss) return undefined;
    return `The sandbox's state was lost, because ${loss}: variables, pages and programs are gone. Files are kept, apart from those in /tmp.`;
  }

  /** The command of the type's own server. */
  serverCommand(): ProgramRequest {
    const { type, environment, id } = this.config;
    const { name, entry } = type.server!.package;
    const launch = type.server!.launch({
      entry: path.join(this.packageFolder, 'node_modules', name, entry),
      workspace: environment.workspace,
      state: path.join(environment.folder.home, `.${id}`),
    });
    return { command: process.execPath, ...launch };
  }

  private async start(observer: Observer): Promise<SandboxGuest> {
    const { environment, type, variables, mayRunPrograms } = this.config;
    if (!mayRunPrograms) {
      throw new ToolcribError(
        'SANDBOX_UNAVAILABLE',
        'A shell, Python or an MCP server needs sandbox level os, which is not in use here.',
        {
          hint: 'Run `toolcrib doctor` to see how to reach it. To let them run with no sandbox at all, pass `unconfined` or --unconfined.',
        },
      );
    }
    if (this.guest) {
      const { error } = await this.guest.process.ended;
      this.loss ??= error.code === 'OUT_OF_MEMORY' ? 'it used too much memory' : 'its process ended';
      await this.guest.ended;
    }
    const read = type.server?.needs?.();
    const ownRead = await this.install(observer);
    const policy = {
      ...environment.policy,
      ownWrite: [...(environment.policy.ownWrite ?? []), environment.folder.home],
      read,
      ownRead,
      hidden: [environment.engine.store.home],
      net: environment.net,
      run: true,
      ownCodeOnly: true,
      memoryMiB: type.memoryMiB,
    };
    const env = { HOME: environment.folder.home, ...variables };
    return (this.guest = await SandboxGuest.start(environment.engine.launcher, policy, env));
  }

  private async install(observer: Observer): Promise<string[]> {
    const { environment, type } = this.config;
    if (!type.server) return [];
    const { name, version } = type.server.package;
    // All workspaces share the install, so no workspace's .npmrc may choose its registry.
    const request = {
      name: `${type.name} sandbox`,
      key: `${type.name}-sandbox.${version}`,
      workspace: environment.engine.store.home,
      dependencies: { [name]: version },
    };
    const toolbox = await environment.engine.installer.ensure(request, observer);
    this.packageFolder = toolbox!.folder;
    return [this.packageFolder];
  }
}
