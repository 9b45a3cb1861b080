import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { cancelled } from '../../../base/errors';
import type { EditorAddress, EditorApi } from '../../../protocol/agents';
import { socketPeer } from '../../../protocol/frames';
import { makeTempFolder, removeFolder, socketIn } from '../../../sandbox/temp-folders';

const MAX_UNAUTHENTICATED_BYTES = 1024;

/** Hands secrets to the MCP servers that this window starts, so that none is in an environment or on disk. */
export class SecretServer {
  private readonly folder = makeTempFolder();
  private readonly server = net.createServer((socket) => this.accept(socket));
  private readonly listening: Promise<unknown>;
  private readonly socket = socketIn(this.folder, 's');
  /** The folder that each token was made for. */
  private readonly roots = new Map<string, string>();
  private readonly connections = new Map<net.Socket, string | undefined>();

  constructor(
    private readonly secretsOf: (scriptFile: string) => Promise<Record<string, string>>,
    private readonly onServerEnded: () => void,
  ) {
    this.listening = once(this.server.listen(this.socket), 'listening');
  }

  /** Valid for one connection, so a token that is copied from a server's environment is useless. */
  async addressFor(root: string): Promise<EditorAddress> {
    await this.listening;
    const token = randomUUID();
    this.roots.set(token, root);
    return { socket: this.socket, token };
  }

  isServing(root: string): boolean {
    return [...this.connections.values(), ...this.roots.values()].includes(root);
  }

  dispose(): void {
    for (const socket of this.connections.keys()) socket.destroy();
    this.server.close();
    void removeFolder(this.folder);
  }

  private accept(socket: net.Socket): void {
    this.connections.set(socket, undefined);
    socket.on('close', () => {
      this.connections.delete(socket);
      this.onServerEnded();
    });
    const isAuthenticated = () => this.connections.get(socket) !== undefined;
    socketPeer<object, EditorApi>(socket, {
      authenticate: ({ token }) => {
        if (socket.destroyed || !this.roots.has(token)) return void socket.destroy();
        this.connections.set(socket, this.roots.get(token));
        this.roots.delete(token);
      },
      secretsOf: ({ scriptFile }) => {
        if (isAuthenticated()) return this.secretsOf(scriptFile);
        socket.destroy();
        throw cancelled();
      },
    });
    socket.on(
      'data',
      () => !isAuthenticated() && socket.bytesRead > MAX_UNAUTHENTICATED_BYTES && socket.destroy(),
    );
  }
}
