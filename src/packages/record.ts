import { isRecord } from '../base/json';
import { isStringList, isStringRecord } from '../store/formats';
import type { Format } from '../store/json-file';

export type Dependencies = Readonly<Record<string, string>>;

export interface GoodInstall {
  /** The name of its folder in toolbox/. */
  id: string;
  dependencies: Dependencies;
  versions: Record<string, string>;
  pendingBuilds: string[];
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

function isGoodInstall(value: unknown): boolean {
  return (
    isRecord(value) &&
    typeof value.id === 'string' &&
    /^[\w-]+$/.test(value.id) &&
    [value.dependencies, value.versions].every(isStringRecord) &&
    isStringList(value.pendingBuilds)
  );
}

function isFailedInstall(value: unknown): boolean {
  return (
    isRecord(value) &&
    typeof value.at === 'number' &&
    isStringRecord(value.dependencies) &&
    isStringList([value.message, value.hint])
  );
}

export const INSTALL_RECORD: Format<InstallRecord> = {
  subject: 'installed packages',
  version: 1,
  empty: {},
  read(data) {
    if (!isRecord(data)) return undefined;
    const { current, failed } = data;
    const wellFormed = (!current || isGoodInstall(current)) && (!failed || isFailedInstall(failed));
    return wellFormed ? data : undefined;
  },
};

export function sameDependencies(first: Dependencies, second: Dependencies): boolean {
  const names = Object.keys(first);
  return names.length === Object.keys(second).length && names.every((name) => first[name] === second[name]);
}
