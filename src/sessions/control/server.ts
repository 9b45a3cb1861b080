import net from 'node:net';
import { ToolcribError } from '../../base/errors';
import { socketPeer } from '../../protocol/frames';
import type { Peer } from '../../protocol/rpc';
import { makeTempFolder, removeFolder, socketIn } from '../../sandbox/temp-folders';
import { sandboxReleased, type LocalSandbox } from '../sandbox';
import type { GuestProgram } from '../sandbox-guest';
import type { Session } from '../session';
import type { ControlApi, ControlEvents, SessionSummary } from './api';

interface Owner {
  readonly sessions: Session[];
  find(id: string): LocalSandbox | undefined;
  releaseSandbox(id: string): Promise<boolean>;
}

async function summaryOf({ config, sandboxes }: Session): Promise<SessionSummary> {
  const summaries = sandboxes.map(async ({ id, type, state, createdAt, processes }) => {
    return { id, type, state, createdAt, memoryBytes: (await processes.current?.process.memoryBytes()) ?? 0 };
  });
  const { key, keptFor, environment } = config;
  const { folder, net, engine } = environment;
  const root = engine.catalog && engine.root;
  return { key, folder: folder.workspace, net, root, keptFor, sandboxes: await Promise.all(summaries) };
}

/** Shows a process's sessions to the editor. The socket lies in a folder that only the user can open and no sandbox sees. */
export class ControlServer {
  private readonly connections = new Set<net.Socket>();
  private listening: { server: net.Server; folder: string; address: string } | undefined;

  constructor(private readonly owner: Owner) {}

  /** Gives the address. Sessions work without it, so a failure only hides them from the editor. */
  listen(): string | undefined {
    if (this.listening) return this.listening.address;
    try {
      const folder = makeTempFolder();
      const address = socketIn(folder, 'control');
      const server = net.createServer((socket) => this.serve(socket)).on('error', () => undefined);
      this.listening = { server: server.listen(address).unref(), folder, address };
      return address;
    } catch {
      return undefined;
    }
  }

  async close(): Promise<void> {
    if (!this.listening) return;
    this.listening.server.close();
    for (const socket of this.connections) socket.destroy();
    await removeFolder(this.listening.folder);
  }

  private sandbox(id: string): LocalSandbox {
    const sandbox = this.owner.find(id);
    if (sandbox) return sandbox;
    throw sandboxReleased(id);
  }

  private serve(socket: net.Socket): void {
    const gone = new AbortController();
    const { signal } = gone;
    this.connections.add(socket.unref());
    socket.on('close', () => {
      this.connections.delete(socket);
      gone.abort();
    });
    let opened: (terminal: GuestProgram) => void;
    // What is typed while the sandbox starts waits here, in order.
    const terminal = new Promise<GuestProgram>((resolve) => (opened = resolve));
    const send = (input: unknown) => void terminal.then((shell) => shell.write(`${JSON.stringify(input)}\n`));

    const peer: Peer<ControlEvents> = socketPeer<ControlEvents, ControlApi>(socket, {
      list: async () => ({
        pid: process.pid,
        sessions: await Promise.all(this.owner.sessions.map(summaryOf)),
      }),
      listTools: ({ id }) => this.sandbox(id).listTools(),
      callTool: ({ id, name, args }) =>
        this.sandbox(id).callTool(name, args, {
          signal,
          onLog: (entry) => peer.notify('log', entry),
          onProgress: (progress) => peer.notify('progress', progress),
        }),
      release: ({ id }) => this.owner.releaseSandbox(id),
      terminal: ({ id, rows, columns }) =>
        this.sandbox(id).withTerminal({ rows, columns }, signal, async (shell) => {
          opened(shell);
          // Reads on after the editor has gone, so that the guest can let go of the program.
          for (let text; (text = await shell.read()) !== undefined;)
            await peer.call('show', { text }).catch(() => undefined);
          if (shell.stderrTail) throw new ToolcribError('CRASHED', `The terminal ended: ${shell.stderrTail}`);
        }),
      type: ({ text }) => send(text),
      resize: ({ rows, columns }) => send([rows, columns]),
    });
  }
}
