import fs from 'node:fs';
import path from 'node:path';
import { compactGrants, type Grants } from '../model/grants';
import { isMasked } from '../model/masker';
import type { Denial, Permission } from '../model/outcome';
import { isInside, isInsideAny, outermost } from '../base/paths';
import { hostGrantFor } from '../sandbox/network/host-grants';
import { nearestExisting } from '../base/real-path';

/** Without the files in Toolcrib's own folder, which no grant opens, nor a target that is masked. */
export function grantable(denied: readonly Denial[], home: string): Denial[] {
  return denied.filter(
    ({ permission, target }) =>
      permission === 'run' || (!isMasked(target) && (permission === 'net' || !isInside(target, home))),
  );
}

/** The narrowest grants that would allow what was denied. */
export function grantsFor(denied: readonly Denial[]): Partial<Grants> {
  const targets = (wanted: Permission) =>
    denied.filter(({ permission }) => permission === wanted).map(({ target }) => target);
  const write = outermost(targets('write').map(nearestExisting));
  const read = outermost(targets('read')).filter((file) => !isInsideAny(file, write));
  const net = [...new Set(targets('net').map(hostGrantFor))];
  return compactGrants({ read, write, net, run: targets('run').length > 0 });
}

export function shellWord(word: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  return path.sep === '\\' ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command about one script that works as printed, from the current folder. */
export function commandFor(verb: string, target: string, root: string, words: readonly string[]): string {
  const isHere = fs.existsSync('.') && fs.realpathSync.native('.') === root;
  return `toolcrib ${verb} ${[target, ...words, ...(isHere ? [] : ['--workspace', root])].map(shellWord).join(' ')}`;
}

export function grantCommand(target: string, root: string, grants: Partial<Grants>): string {
  const lists = (['read', 'write', 'net', 'build'] as const).flatMap((key) =>
    (grants[key] ?? []).flatMap((value) => [`--allow-${key}`, value]),
  );
  return commandFor('grant', target, root, [...lists, ...(grants.run ? ['--allow-run'] : [])]);
}
