import * as vscode from 'vscode';
import { FilesByShell } from '../../../sessions/files/by-shell';
import type { ConnectRequest } from '../../../sessions/request';
import { RemoteBackend } from '../../../sessions/remote/client';
import { SessionService } from '../../../sessions/service';
import { shortHash } from '../../../base/hash';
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
    await (await this.service(url)).connect(request);
    await this.changeNames(url, (names) => [...new Set([...names, request.sessionId])]);
  }

  async hasToken(): Promise<boolean> {
    return (await this.context.secrets.get(tokenKey(this.url))) !== undefined;
  }

  async setToken(token: string): Promise<void> {
    await this.context.secrets.store(tokenKey(this.url), token.trim());
  }

  private async fetchSessions(): Promise<ShownSession[]> {
    const { url } = this;
    const lists = this.names(url).map(async (sessionId): Promise<ShownSession[]> => {
      const service = await this.service(url);
      const sandboxes = await service.connect({ sessionId, signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
      if (!sandboxes[0]) return [];
      const release = async () => {
        await service.release({ sessionId });
        await this.changeNames(url, (names) => names.filter((name) => name !== sessionId));
      };
      const files = new FilesByShell(sandboxes[0]);
      const id = shortHash(url + sandboxes[0].id);
      return [{ id, sessionId, userId: '', owner: { url }, sandboxes, files, release }];
    });
    return (await Promise.all(lists)).flat();
  }

  private names(url: string): string[] {
    return url ? this.context.workspaceState.get<string[]>(namesKey(url), []) : [];
  }

  private async changeNames(url: string, change: (names: string[]) => string[]): Promise<void> {
    await this.context.workspaceState.update(namesKey(url), change(this.names(url)));
  }

  /** It is never stopped, which would release its sessions. It holds nothing but an address. */
  private async service(baseUrl: string): Promise<SessionService> {
    const bearerToken = (await this.context.secrets.get(tokenKey(baseUrl))) || undefined;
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
