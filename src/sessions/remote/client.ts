import { ToolcribError } from '../../protocol/errors';
import type { RemoteOptions, SessionBackend } from '../backend';

/** The backend behind `baseUrl`. `SandboxService` makes a new one at each start. */
export function createRemoteBackend({ baseUrl }: RemoteOptions): SessionBackend {
  throw new ToolcribError('REMOTE_FAILED', `This build cannot reach a remote service such as ${baseUrl}.`);
}
