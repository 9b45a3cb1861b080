import { fieldsOf, isRecord } from '../base/json';
import { isStringList, isStringRecord } from '../store/formats';
import type { Format } from '../store/json-file';

export type Dependencies = Readonly<Record<string, string>>;

/** What a compiled addon must fit. The editor's Electron and the command line's Node differ in it. */
export const ABI = `${process.platform}-${process.arch}-${process.versions.modules}`;

export interface GoodInstall {
  /** The name of its folder in toolbox/. */
  id: string;
  dependencies: Dependencies;
  versions: Record<string, string>;
  /** Packages whose install scripts were skipped. */
  pendingBuilds: string[];
  /** Identifies all its packages, to compare with toolcrib.lock. Missing where they cannot be locked. */
  graphHash?: string;
  /** Set where an install script left a native addon. */
  abi?: string;
}

export interface FailedInstall {
  at: number;
  dependencies: Dependencies;
  message: string;
  hint: string;
}

/** What is known of one script's installs. Replacing this file is what makes a new toolbox the current one. */
export interface InstallRecord {
  current?: GoodInstall;
  failed?: FailedInstall;
}

function isGoodInstall({ id, dependencies, versions, pendingBuilds }: Record<string, unknown>): boolean {
  const isId = typeof id === 'string' && /^[\w-]+$/.test(id);
  return isId && [dependencies, versions].every(isStringRecord) && isStringList(pendingBuilds);
}

function isFailedInstall({ at, dependencies, message, hint }: Record<string, unknown>): boolean {
  return typeof at === 'number' && isStringRecord(dependencies) && isStringList([message, hint]);
}

export const INSTALL_RECORD: Format<InstallRecord> = {
  subject: 'installed packages',
  version: 1,
  empty: {},
  read(data) {
    if (!isRecord(data)) return undefined;
    const { current, failed } = data;
    if (current && !isGoodInstall(fieldsOf(current))) return undefined;
    return failed && !isFailedInstall(fieldsOf(failed)) ? undefined : data;
  },
};
