import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import type { EditorAddress, SecretsAnswer, SecretsRequest } from '../../../protocol/agents';
import { messageOf } from '../../../base/errors';
import { makeTempFolder, removeFolder } from '../../../sandbox/temp-folders';

const LONGEST_GREETING = 1024;

/** Hands secrets to the MCP servers that this window starts, so that none is in an environment or on disk. */
export class SecretServer {
  private readonly folder = makeTempFolder();
  private readonly server = net.createServer((socket) => this.accept(socket));
  private readonly listening: Promise<unknown>;
  private readonly socket =
    process.platform === 'win32' ? `\\\\.\\pipe\\toolcrib-${randomUUID()}` : path.join(this.folder, 's');
  /** The folder that each token was made for. */
  private readonly roots = new Map<string, string>();
  private readonly connections = new Map<net.Socket, string | undefined>();

  constructor(
    private readonly secretsOf: (scriptFile: string) => Promise<Record<string, string>>,
    private readonly onServerEnded: () => void,
  ) {
    this.listening = once(this.server.listen(this.socket), 'listening');
  }

  /** Good for one connection, so a copy of a server's environment opens nothing. */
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
    let answered = Promise.resolve();
    readline
      .createInterface(socket)
      .on('error', () => socket.destroy())
      .on('line', (line) => {
        if (socket.destroyed) return;
        if (this.connections.get(socket)) answered = answered.then(() => this.answer(socket, line));
        else if (!this.roots.has(line)) socket.destroy();
        else {
          this.connections.set(socket, this.roots.get(line));
          this.roots.delete(line);
        }
      });
    socket.on(
      'data',
      () => !this.connections.get(socket) && socket.bytesRead > LONGEST_GREETING && socket.destroy(),
    );
  }

  private async answer(socket: net.Socket, line: string): Promise<void> {
    let answer: SecretsAnswer;
    try {
      answer = { values: await this.secretsOf((JSON.parse(line) as SecretsRequest).scriptFile) };
    } catch (thrown) {
      answer = { failure: messageOf(thrown) };
    }
    socket.write(`${JSON.stringify(answer)}\n`);
  }
}
