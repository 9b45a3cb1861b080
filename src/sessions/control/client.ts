import net from 'node:net';
import { cancelled, ToolcribError } from '../../base/errors';
import { failure, type Observer, type Outcome } from '../../model/outcome';
import { socketPeer } from '../../protocol/frames';
import type { ArgumentOf, Handlers, ResultOf } from '../../protocol/rpc';
import type { SandboxTools, ToolInfo } from '../backend';
import { SessionFolder } from '../folders';
import type { ControlApi, ControlEvents, SandboxSummary, SessionSummary, TerminalSize } from './api';

// An owner that is paused in a debugger must not hold up the list.
const LIST_TIMEOUT_MS = 5000;

export interface Terminal {
  type(text: string): void;
  resize(size: TerminalSize): void;
  close(): void;
  /** Rejects where the shell could not start, or its sandbox ended. */
  readonly ended: Promise<void>;
}

export interface SeenSession extends Omit<SessionSummary, 'sandboxes'> {
  /** The process that owns it. */
  pid: number;
  sandboxes: SeenSandbox[];
}

function connect(address: string, events: Partial<Handlers<ControlEvents>> = {}) {
  const socket = net.createConnection(address);
  const hint = 'Connect the session again.';
  const ended = new ToolcribError('NOT_FOUND', 'The process that owns this session has ended.', { hint });
  return {
    peer: socketPeer<ControlApi, ControlEvents>(socket, events, ended),
    close: () => void socket.destroy(),
  };
}

async function ask<Name extends keyof ControlApi>(
  address: string,
  name: Name,
  request: ArgumentOf<ControlApi[Name]>,
  { signal, onLog, onProgress }: Observer = {},
): Promise<ResultOf<ControlApi[Name]>> {
  if (signal?.aborted) throw cancelled();
  const { peer, close } = connect(address, {
    log: (entry) => onLog?.(entry),
    progress: (step) => onProgress?.(step),
  });
  const cancel = () => peer.close(cancelled());
  signal?.addEventListener('abort', cancel);
  try {
    return await peer.call(name, request);
  } finally {
    signal?.removeEventListener('abort', cancel);
    close();
  }
}

/** A sandbox of any process on this machine, reached through its owner. */
export class SeenSandbox implements SandboxTools {
  readonly id: string;
  readonly type: string;

  constructor(
    private readonly address: string,
    readonly summary: SandboxSummary,
  ) {
    ({ id: this.id, type: this.type } = summary);
  }

  listTools(): Promise<ToolInfo[]> {
    return ask(this.address, 'listTools', { id: this.id });
  }

  callTool(name: string, args?: unknown, observer?: Observer): Promise<Outcome> {
    return ask(this.address, 'callTool', { id: this.id, name, args }, observer).catch(failure);
  }

  release(): Promise<boolean> {
    return ask(this.address, 'release', { id: this.id });
  }

  openTerminal(size: TerminalSize, onOutput: (text: string) => void): Terminal {
    const { peer, close } = connect(this.address, { show: ({ text }) => onOutput(text) });
    return {
      ended: peer.call('terminal', { id: this.id, ...size }).finally(close),
      type: (text) => peer.notify('type', { text }),
      resize: (newSize) => peer.notify('resize', newSize),
      close: () => peer.close(cancelled()),
    };
  }
}

/** The sessions of every running process that uses this home, oldest first. */
export async function findSessions(home: string): Promise<SeenSession[]> {
  const records = SessionFolder.allIn(home).map((folder) => (folder.isOrphaned ? undefined : folder.read()));
  const addresses = new Set(
    records.flatMap((record) => (typeof record === 'object' && record.address) || []),
  );
  const lists = [...addresses].map(async (address) => {
    const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
    const answer = await ask(address, 'list', {}, { signal }).catch(() => undefined);
    return (answer?.sessions ?? []).map((session) => ({
      ...session,
      pid: answer!.pid,
      sandboxes: session.sandboxes.map((summary) => new SeenSandbox(address, summary)),
    }));
  });
  const createdAt = (session: SeenSession) => session.sandboxes[0]?.summary.createdAt ?? 0;
  return (await Promise.all(lists)).flat().sort((a, b) => createdAt(a) - createdAt(b));
}
