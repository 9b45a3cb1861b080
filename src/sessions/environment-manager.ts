import type { Sandbox } from './backend';
import type { SessionIds } from './key';
import type { ConnectRequest } from './request';
import { SandboxService } from './service';

export interface EnvironmentManager extends AsyncDisposable {
  readonly sandboxService: SandboxService;
  connectSandbox(request: ConnectRequest): Promise<Sandbox[]>;
  releaseSandbox(ids: SessionIds): Promise<boolean>;
  /** Stops the service. */
  close(): Promise<void>;
}

/** Starts a service, by default a local one, and owns it until it is closed. */
export async function createEnvironmentManager(
  options?: { sandboxService?: SandboxService } | null,
): Promise<EnvironmentManager> {
  const sandboxService = options?.sandboxService ?? new SandboxService();
  await sandboxService.start();
  return {
    sandboxService,
    connectSandbox: (request) => sandboxService.connect(request),
    releaseSandbox: (ids) => sandboxService.release(ids),
    close: () => sandboxService.stop(),
    [Symbol.asyncDispose]: () => sandboxService.stop(),
  };
}
