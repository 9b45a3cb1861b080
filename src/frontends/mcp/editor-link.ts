import net from 'node:net';
import readline from 'node:readline';
import {
  EDITOR_VARIABLE,
  type EditorAddress,
  type SecretsAnswer,
  type SecretsRequest,
} from '../../protocol/agents';
import { ToolcribError } from '../../base/errors';

/** Asks the editor that started this server for a script's secrets, at each call, so a new value counts at once. */
export class EditorLink {
  private readonly socket: net.Socket;
  private readonly waiting: ((answer: SecretsAnswer) => void)[] = [];

  /** Undefined where no editor started this process. The address is taken out of what children inherit. */
  static fromEnvironment(): EditorLink | undefined {
    const address = process.env[EDITOR_VARIABLE];
    delete process.env[EDITOR_VARIABLE];
    return address ? new EditorLink(JSON.parse(address) as EditorAddress) : undefined;
  }

  private constructor({ socket, token }: EditorAddress) {
    this.socket = net.connect(socket).on('close', () => this.failWaiting());
    this.socket.write(`${token}\n`);
    readline
      .createInterface(this.socket)
      .on('line', (line) => this.waiting.shift()?.(JSON.parse(line) as SecretsAnswer))
      .on('error', () => this.dispose());
  }

  async secretsOf(scriptFile: string): Promise<Record<string, string>> {
    const answer = await new Promise<SecretsAnswer>((resolve) => {
      this.waiting.push(resolve);
      if (this.socket.writable)
        this.socket.write(`${JSON.stringify({ scriptFile } satisfies SecretsRequest)}\n`);
      else this.failWaiting();
    });
    if ('values' in answer) return answer.values;
    throw new ToolcribError('MISSING_ENV_VAR', `The editor's secrets cannot be read: ${answer.failure}`, {
      hint: 'Restart the Toolcrib server with "MCP: List Servers".',
    });
  }

  dispose(): void {
    this.socket.destroy();
  }

  private failWaiting(): void {
    for (const answer of this.waiting.splice(0)) answer({ failure: 'it has closed the connection.' });
  }
}
