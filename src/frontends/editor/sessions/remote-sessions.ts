import * as vscode from 'vscode';
import type { Sandbox } from '../../../sessions/backend';
import { FilesByShell } from '../../../sessions/files/by-shell';
import type { ConnectRequest } from '../../../sessions/request';
import { RemoteBackend } from '../../../sessions/remote/client';
import { TokenRefused } from '../../../sessions/remote/transport';
import { SessionService } from '../../../sessions/service';
import { shortHash } from '../../../base/hash';
import { notify } from '../services/notify';
import type { ShownSession } from './nodes';

/** Its scope is "machine": a workspace that could set it would be sent the user's files. */
export const REMOTE_SETTING = 'toolcrib.sessions.remoteUrl';
const LIST_EVERY_MS = 15_000;
const LIST_TIMEOUT_MS = 5000;

// By URL, so that changing the setting never sends one service's token to another.
const tokenKey = (url: string) => `sessions/token/v1/${url}`;
const namesKey = (url: string) => `sessions/remote/v1/${url}`;

/** The sessions that this workspace connected on the remote service. They stay there until they are released. */
export class RemoteSessions {
  private opened: { identity: string; service: SessionService } | undefined;
  private listed: { at: number; sessions: Promise<ShownSession[]> } | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {}

  get url(): string {
    const value = vscode.workspace.getConfiguration().get<unknown>(REMOTE_SETTING);
    return typeof value === 'string' ? value.trim() : '';
  }

  /** The next list asks the service again. */
  forget(): void {
    this.listed = undefined;
  }

  list(): Promise<ShownSession[]> {
    if (!this.listed || Date.now() - this.listed.at > LIST_EVERY_MS)
      this.listed = { at: Date.now(), sessions: this.fetchSessions() };
    return this.listed.sessions;
  }

  async connect(request: ConnectRequest): Promise<void> {
    const { url } = this;
    await this.withService(url, (service) => service.connect(request));
    await this.changeNames(url, (names) => [...new Set([...names, request.sessionId])]);
  }

  /** Whether the service has a session of this name that this workspace did not connect. */
  async isOfOthers(sessionId: string): Promise<boolean> {
    const { url } = this;
    return !this.names(url).includes(sessionId) && (await this.sandboxesOf(url, sessionId)).length > 0;
  }

  /** Asks the service. A token counts as `given` where the service does not answer. */
  async tokenState(): Promise<'missing' | 'refused' | 'given'> {
    const { url } = this;
    if ((await this.context.secrets.get(tokenKey(url))) === undefined) return 'missing';
    const thrown = await this.sandboxesOf(url, 'health').catch((error: unknown) => error);
    return thrown instanceof TokenRefused ? 'refused' : 'given';
  }

  async setToken(token: string): Promise<void> {
    await this.context.secrets.store(tokenKey(this.url), token.trim());
  }

  private async fetchSessions(): Promise<ShownSession[]> {
    const { url } = this;
    const lists = this.names(url).map(async (sessionId): Promise<ShownSession[]> => {
      const sandboxes = await this.sandboxesOf(url, sessionId);
      if (!sandboxes[0]) return [];
      const release = async () => {
        await this.withService(url, (service) => service.release({ sessionId }));
        await this.changeNames(url, (names) => names.filter((name) => name !== sessionId));
      };
      const files = new FilesByShell(sandboxes[0], (text) => void notify('info', `${sessionId}: ${text}`));
      const id = shortHash(url + sandboxes[0].id);
      return [{ id, sessionId, userId: '', owner: { url }, sandboxes, files, release }];
    });
    return (await Promise.all(lists)).flat();
  }

  private sandboxesOf(url: string, sessionId: string): Promise<Sandbox[]> {
    const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
    return this.withService(url, (service) => service.connect({ sessionId, signal }));
  }

  private names(url: string): string[] {
    return url ? this.context.workspaceState.get<string[]>(namesKey(url), []) : [];
  }

  private async changeNames(url: string, change: (names: string[]) => string[]): Promise<void> {
    await this.context.workspaceState.update(namesKey(url), change(this.names(url)));
  }

  /** Forgets a token that the service refuses. */
  private async withService<T>(url: string, work: (service: SessionService) => Promise<T>): Promise<T> {
    const { secrets } = this.context;
    const token = await secrets.get(tokenKey(url));
    try {
      return await work(await this.service(url, token || undefined));
    } catch (thrown) {
      // The user may have entered another one meanwhile.
      if (
        thrown instanceof TokenRefused &&
        token !== undefined &&
        token === (await secrets.get(tokenKey(url)))
      )
        await secrets.delete(tokenKey(url));
      throw thrown;
    }
  }

  /** It is never stopped, which would release its sessions. It holds nothing but an address. */
  private async service(baseUrl: string, bearerToken: string | undefined): Promise<SessionService> {
    const identity = JSON.stringify([baseUrl, bearerToken]);
    if (this.opened?.identity !== identity)
      this.opened = {
        identity,
        service: new SessionService(async () => new RemoteBackend({ baseUrl, bearerToken })),
      };
    const { service } = this.opened;
    await service.start();
    return service;
  }
}
