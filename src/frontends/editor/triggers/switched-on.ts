import { fieldsOf } from '../../../base/json';
import { isStringList } from '../../../store/formats';
import type { Services } from '../services/services';

const KEY = 'triggers';
const VERSION = 1;

/** The files of the triggers that are on. The editor keeps them, so no file of a workspace can switch one on. */
export function switchedOn({ context }: Services): string[] {
  const { version, files } = fieldsOf(context.workspaceState.get(KEY));
  return version === VERSION && isStringList(files) ? files : [];
}

export async function setSwitchedOn({ context }: Services, files: string[]): Promise<void> {
  await context.workspaceState.update(KEY, { version: VERSION, files: [...new Set(files)] });
}
