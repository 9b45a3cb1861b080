import type { LocalOptions, RemoteOptions, Sandbox } from '../../sessions/backend';
import type { SessionIds } from '../../sessions/key';
import type { ConnectRequest } from '../../sessions/request';
import { SessionService } from '../../sessions/service';
import { openSessions } from '../../workspace';

/** With `baseUrl` the sessions are a remote service's, and it chooses their workspace, network and limits. */
export type SandboxServiceOptions = LocalOptions & Partial<RemoteOptions>;

/** Sandboxes by session and user, on this machine or on a remote service. */
export class SandboxService extends SessionService {
  constructor(options?: SandboxServiceOptions | null) {
    super(async () => {
      const { baseUrl, bearerToken, ...local } = options ?? {};
      if (baseUrl === undefined) return openSessions(local);
      const { RemoteBackend } = await import('../../sessions/remote/client');
      return new RemoteBackend({ baseUrl, bearerToken, keep: local.keep });
    });
  }
}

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
