import { NO_GRANTS, type StoredGrants } from '../model/grants';
import { isRecord } from '../base/json';
import { LIMITS } from '../base/limits';
import type { Format } from './json-file';

export type Variables = Readonly<Record<string, string>>;
export type StoredItems = Readonly<Record<string, unknown>>;

/** With no prototype, `__proto__` and `constructor` are keys like any other. */
function dictionary<T>(entries: Record<string, T>): Readonly<Record<string, T>> {
  return Object.freeze(Object.assign(Object.create(null) as Record<string, T>, entries));
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

export function isStringRecord(value: unknown): value is Record<string, string> {
  return isRecord(value) && isStringList(Object.values(value));
}

function isLimit(value: unknown): boolean {
  return value === undefined || (typeof value === 'number' && value > 0);
}

export const GRANTS: Format<StoredGrants> = {
  subject: 'grants',
  version: 1,
  empty: NO_GRANTS,
  read(data) {
    if (!isRecord(data)) return undefined;
    const grants: StoredGrants = { ...NO_GRANTS, ...data };
    const wellFormed =
      [grants.read, grants.write, grants.net, grants.build].every(isStringList) &&
      typeof grants.run === 'boolean' &&
      [grants.timeoutMs, grants.memoryMiB].every(isLimit);
    return wellFormed ? grants : undefined;
  },
};

export const VARIABLES: Format<Variables> = {
  subject: 'variables',
  version: 1,
  empty: dictionary({}),
  read: (data) => (isStringRecord(data) ? dictionary(data) : undefined),
};

export const STORAGE: Format<StoredItems> = {
  subject: 'stored items',
  version: 1,
  empty: dictionary({}),
  read: (data) => (isRecord(data) ? dictionary(data) : undefined),
  maxBytes: LIMITS.storageBytes,
};
