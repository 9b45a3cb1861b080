import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { compactGrants, NO_GRANTS, type Grants, type ScriptLimits } from '../model/grants';
import { isInside, isInsideAny } from '../base/paths';
import { coversHosts, parseHostGrant } from '../sandbox/network/host-grants';
import { nearestExisting, realPathToBe } from '../base/real-path';
import { expandTilde } from '../store/home';

const LEAST_MEMORY_MIB = 32;

export interface GrantRoots {
  /** Where relative paths start. */
  root: string;
  /** Toolcrib's own folder. */
  home: string;
}

function listOf(request: Partial<Grants>, key: Exclude<keyof Grants, 'run'>): readonly string[] {
  const list: unknown = request[key] ?? [];
  if (Array.isArray(list) && list.every((item) => typeof item === 'string' && item !== ''))
    return list as string[];
  throw new ToolcribError('INVALID_PARAMS', `The ${key} grant must be a list of names, none of them empty.`);
}

export function absolutePath(file: string, root: string): string {
  return path.resolve(root, expandTilde(file));
}

/** The path as given and as it really is. Pinning the real one now means that a link changed later opens nothing new. */
export function spellingsOf(file: string, root: string): string[] {
  const absolute = absolutePath(file, root);
  return [...new Set([absolute, realPathToBe(absolute)])];
}

function checkedPath(access: 'read' | 'write', given: string, { root, home }: GrantRoots): string[] {
  const spellings = spellingsOf(given, root);
  const real = spellings.at(-1)!;
  if (isInside(real, home)) {
    throw new ToolcribError('INVALID_PARAMS', `${real} is in Toolcrib's own folder, which no grant opens.`, {
      hint: 'Move the file out of that folder, and grant its new place.',
    });
  }
  const existing = nearestExisting(real);
  if (access === 'write' && existing !== real) {
    throw new ToolcribError('INVALID_PARAMS', `Writing to ${real} cannot be granted: it does not exist.`, {
      hint: `Create it first, or grant its nearest folder, ${existing}.`,
    });
  }
  return spellings;
}

/** A user's request as grants that can be stored and enforced. Throws INVALID_PARAMS for what cannot be. */
export function resolveGrants(request: Partial<Grants> | undefined, place: GrantRoots): Grants {
  if (!request) return NO_GRANTS;
  return {
    read: listOf(request, 'read').flatMap((file) => checkedPath('read', file, place)),
    write: listOf(request, 'write').flatMap((file) => checkedPath('write', file, place)),
    net: listOf(request, 'net').map(parseHostGrant),
    run: request.run === true,
    build: listOf(request, 'build'),
  };
}

export function checkLimits({ timeoutMs, memoryMiB }: ScriptLimits): void {
  if (timeoutMs !== undefined && !(typeof timeoutMs === 'number' && timeoutMs > 0)) {
    throw new ToolcribError('INVALID_PARAMS', `The time limit must be a positive number, not ${timeoutMs}.`);
  }
  if (memoryMiB !== undefined && !(Number.isSafeInteger(memoryMiB) && memoryMiB >= LEAST_MEMORY_MIB)) {
    const message = `The memory limit must be a whole number of MiB, ${LEAST_MEMORY_MIB} or more, not ${memoryMiB}.`;
    throw new ToolcribError('INVALID_PARAMS', message);
  }
}

/** What both allow. */
export function intersectGrants(first: Grants, second: Grants): Grants {
  const common = (
    a: readonly string[],
    b: readonly string[],
    covers: (list: readonly string[], item: string) => boolean,
  ) => [...new Set([...a.filter((item) => covers(b, item)), ...b.filter((item) => covers(a, item))])];
  const coversPath = (list: readonly string[], file: string) => isInsideAny(file, list);
  return {
    read: common([...first.read, ...first.write], [...second.read, ...second.write], coversPath),
    write: common(first.write, second.write, coversPath),
    net: common(first.net, second.net, coversHosts),
    run: first.run && second.run,
    build: first.build,
  };
}

/** The part of `wanted` that `held` does not allow, with absolute paths. Undefined where nothing is missing. */
export function missingGrants(
  wanted: Partial<Grants>,
  held: Grants,
  root: string,
): Partial<Grants> | undefined {
  const paths = (access: 'read' | 'write', open: readonly string[]) =>
    (wanted[access] ?? [])
      .map((file) => absolutePath(file, root))
      .filter((file) => !isInsideAny(realPathToBe(file), open));
  const missing = compactGrants({
    read: paths('read', [...held.read, ...held.write]),
    write: paths('write', held.write),
    net: (wanted.net ?? []).filter((host) => !coversHosts(held.net, host)),
    build: (wanted.build ?? []).filter((name) => !held.build.includes(name)),
    run: !!wanted.run && !held.run,
  });
  return Object.keys(missing).length > 0 ? missing : undefined;
}
