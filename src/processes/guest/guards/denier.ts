import { codedError } from '../../../base/errors';
import type { Permission } from '../../../model/outcome';
import type { HostLink } from '../host-link';

const ACTIONS: Record<Permission, string> = {
  read: 'reading',
  write: 'writing',
  net: 'the network address',
  run: 'running',
};

/** The error that a script sees where the sandbox says no. It has the code of Node's own refusals. */
export function refusal(message: string): Error {
  return codedError('ERR_ACCESS_DENIED', message);
}

/** Tells the host of each refusal as it happens, since the script may catch the error. */
export class Denier {
  constructor(private readonly host: HostLink) {}

  deny(permission: Permission, target: string): Error {
    this.host.notify('denied', { permission, target });
    return refusal(`The sandbox denied ${ACTIONS[permission]} ${target}`);
  }

  noteProbe(target: string): void {
    this.host.notify('denied', { permission: 'read', target, probe: true });
  }
}
