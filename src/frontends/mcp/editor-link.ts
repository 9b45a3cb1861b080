import net from 'node:net';
import { messageOf, ToolcribError } from '../../base/errors';
import { EDITOR_VARIABLE, type EditorAddress, type EditorApi } from '../../protocol/agents';
import { socketPeer } from '../../protocol/frames';
import type { Peer } from '../../protocol/rpc';

/** Asks the editor that started this server for a script's secrets, at each call, so a new value counts at once. */
export class EditorLink {
  private readonly socket: net.Socket;
  private readonly editor: Peer<EditorApi>;

  /** Undefined where no editor started this process. The address is taken out of what children inherit. */
  static fromEnvironment(): EditorLink | undefined {
    const address = process.env[EDITOR_VARIABLE];
    delete process.env[EDITOR_VARIABLE];
    return address ? new EditorLink(JSON.parse(address) as EditorAddress) : undefined;
  }

  private constructor({ socket, token }: EditorAddress) {
    this.socket = net.connect(socket);
    this.editor = socketPeer(this.socket, {}, new Error('it has closed the connection.'));
    this.editor.notify('authenticate', { token });
  }

  secretsOf(scriptFile: string): Promise<Record<string, string>> {
    return this.editor.call('secretsOf', { scriptFile }).catch((thrown: unknown) => {
      const message = `The editor's secrets cannot be read: ${messageOf(thrown)}`;
      throw new ToolcribError('MISSING_ENV_VAR', message, {
        hint: 'Restart the Toolcrib server with "MCP: List Servers".',
      });
    });
  }

  dispose(): void {
    this.socket.destroy();
  }
}
