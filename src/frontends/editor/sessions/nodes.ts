import type { SandboxTools, ToolInfo } from '../../../sessions/backend';
import type { SeenSandbox } from '../../../sessions/control/client';
import type { Entry, SessionFiles } from '../../../sessions/files/files';

/** A session as the view has it, whoever runs it. */
export interface ShownSession {
  /** Stable while it lives, and fit for the authority of a URI. */
  id: string;
  sessionId: string;
  userId: string;
  /** Another process, or the remote service. Undefined for this window's own. */
  owner?: { pid: number } | { url: string };
  /** The name of the folder whose tools it has, unless that is the window's only one. */
  folderName?: string;
  /** Undefined where it is not known. */
  net?: readonly string[];
  sandboxes: ShownSandbox[];
  files: SessionFiles;
  release(): Promise<unknown>;
}

/** One on this machine also has its state, and a terminal. */
export type ShownSandbox = SandboxTools & Partial<Pick<SeenSandbox, 'summary' | 'openTerminal'>>;

export type SessionNode =
  | { type: 'session'; session: ShownSession }
  | { type: 'sandbox'; session: ShownSession; sandbox: ShownSandbox }
  | { type: 'sandboxTool'; session: ShownSession; sandbox: ShownSandbox; tool: ToolInfo }
  | { type: 'entry'; session: ShownSession; path: string[]; entry: Pick<Entry, 'kind' | 'size'> }
  | { type: 'note'; session?: undefined; text: string; command?: string };

export function isRemote({ owner }: ShownSession): boolean {
  return owner !== undefined && 'url' in owner;
}
