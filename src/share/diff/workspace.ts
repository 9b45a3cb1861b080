import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { tryOr, type ErrorInfo } from '../../base/errors';
import { isInside } from '../../base/paths';
import { statOf } from '../../base/real-path';
import { kindOf } from '../../kinds';
import type { Observer } from '../../model/outcome';
import { scriptId, stateKeyOf, type Script } from '../../model/script';
import { importedFiles } from '../../modules/imported-files';
import { makeTempFolder, removeFolder } from '../../sandbox/temp-folders';
import { Workspace } from '../../workspace';
import { changesBetween, type Change } from './contracts';
import { checkOut, committedBytes } from './git';

/** The scripts that are read together: those of a file, or the tools of a server. */
interface Unit {
  listed: Script[];
  scripts: Script[];
  /** Why some of them could not be described. */
  fault?: ErrorInfo;
}

/** By the file's path from the root, with the server's name if it is one. */
type Units = Map<string, Unit>;

async function unitsOf({ root, catalog }: Workspace): Promise<Units> {
  const units: Units = new Map();
  for (const script of (await catalog.list()).filter(({ file }) => isInside(file, root))) {
    const key = `${path.relative(root, script.file)}\0${script.server?.name ?? ''}`;
    units.set(key, { listed: [...(units.get(key)?.listed ?? []), script], scripts: [] });
  }
  return units;
}

// Git may convert line endings.
const textOf = (bytes?: Buffer) => bytes?.toString('latin1').replaceAll('\r\n', '\n');
const textAt = (file: string) => textOf(tryOr(() => fs.readFileSync(file), undefined));

/** All that decides a script's contract, as far as it can be known without running anything. */
async function sourcesOf(workspace: Workspace, script: Script): Promise<unknown[]> {
  const { server, dependencies, permissions, environmentSchema } = script;
  const imported =
    server && !server.file ? [] : await importedFiles(workspace, scriptId(script)).catch(() => [script.file]);
  const own = imported.filter(
    (file) => !path.relative(workspace.root, file).split(path.sep).includes('node_modules'),
  );
  if (!server) return own.map(textAt);
  const { stateKey: _key, file: _file, ...definition } = server;
  const sources = own.filter((file) => file !== script.file);
  return [definition, dependencies, permissions, environmentSchema, ...sources.map(textAt)];
}

/** Of a program in another language, only the files that its arguments name are known. */
async function hasCommittedArguments({ server }: Script, root: string, ref: string): Promise<boolean> {
  for (const word of server?.command ? [server.command, ...server.args] : []) {
    const file = path.resolve(root, word);
    const committed = isInside(file, root) && statOf(file)?.isFile() && (await committedBytes(file, ref));
    if (committed && textOf(committed) !== textAt(file)) return false;
  }
  return true;
}

/** Each script gets the `file` that it would have under `root`. */
async function describe(workspace: Workspace, unit: Unit, root: string, observer: Observer): Promise<void> {
  const tools = unit.listed.filter((script) => kindOf(script).forAgents);
  const others = unit.listed.filter((script) => !kindOf(script).forAgents);
  const described =
    tools.length > 0 ? await workspace.describeScripts(tools.map(scriptId), observer) : undefined;
  unit.fault = described?.problems[0]?.error ?? others.find(({ error }) => error)?.error;
  unit.scripts = [...(described?.scripts ?? []), ...others.filter(({ error }) => !error)].map((script) => ({
    ...script,
    file: path.resolve(root, path.relative(workspace.root, script.file)),
  }));
}

function undecided(old: Unit | undefined, now: Unit | undefined, ref: string): Change[] {
  const fault = now?.fault ?? old?.fault;
  if (!fault) return [];
  const [before, after] = [old?.listed[0], now?.listed[0]];
  const { name, server } = (before ?? after)!;
  const message = `Cannot tell what changed, as it cannot be read ${now?.fault ? 'now' : `at ${ref}`}: ${fault.message}`;
  // What did not exist, or could never run, had no callers.
  return [{ tool: server?.name ?? name, breaking: !!before && !before.error, script: after, message }];
}

function compare(old: Units, now: Units, ref: string): Change[] {
  // A script that one side lacks may be among those that it could not describe.
  const decidable = (own: Units, other: Units) =>
    [...own].flatMap(([key, { scripts }]) => {
      const counterpart = other.get(key);
      return scripts.filter(
        ({ name }) => !counterpart?.fault || counterpart.scripts.some((script) => script.name === name),
      );
    });
  const changes = [
    ...changesBetween(decidable(old, now), decidable(now, old)),
    ...[...new Set([...old.keys(), ...now.keys()])].flatMap((key) =>
      undecided(old.get(key), now.get(key), ref),
    ),
  ];
  return changes.sort(
    (a, b) => a.tool.localeCompare(b.tool, 'en') || Number(b.breaking) - Number(a.breaking),
  );
}

/** The committed scripts use the packages and the registry settings that are here now. Gives the linked folders. */
function sharePackages(root: string, copy: string, top: string): string[] {
  const linked: string[] = [];
  for (
    let [from, to] = [root, copy];
    isInside(to, top);
    [from, to] = [path.dirname(from), path.dirname(to)]
  ) {
    const [modules, npmrc] = [path.join(from, 'node_modules'), path.join(from, '.npmrc')];
    // Not through a link, which could lead anywhere.
    if (fs.lstatSync(modules, { throwIfNoEntry: false })?.isDirectory()) {
      tryOr(() => fs.symlinkSync(modules, path.join(to, 'node_modules'), 'junction'), undefined);
      linked.push(modules);
    }
    fs.rmSync(path.join(to, '.npmrc'), { force: true });
    if (fs.existsSync(npmrc)) fs.copyFileSync(npmrc, path.join(to, '.npmrc'));
  }
  return linked;
}

/**
 * How the workspace's scripts differ from those of a commit. The committed ones have
 * a home of their own, so they get none of the user's grants or variables, and leave nothing behind.
 */
export async function diffWorkspace(now: Workspace, ref: string, observer: Observer = {}): Promise<Change[]> {
  const temporary = makeTempFolder();
  let old: Workspace | undefined;
  try {
    const top = path.join(temporary, 'commit');
    const root = await checkOut(now.root, ref, top, observer.signal);
    const read = sharePackages(now.root, root, top);
    old = new Workspace({ root, keepWarm: false, home: path.join(temporary, 'home') });
    const [before, after] = [await unitsOf(old), await unitsOf(now)];
    for (const [key, { listed }] of after) {
      const [committed, current] = [before.get(key)?.listed[0], listed[0]!];
      // What is as committed needs no comparing, and so no guest.
      const isSame =
        committed && isDeepStrictEqual(await sourcesOf(old, committed), await sourcesOf(now, current));
      if (isSame && (await hasCommittedArguments(current, now.root, ref)))
        [before, after].forEach((units) => units.delete(key));
    }
    for (const unit of before.values()) {
      if (read.length > 0)
        await old.store.grants.update(stateKeyOf(unit.listed[0]!), (none) => ({ ...none, read }));
      await describe(old, unit, now.root, observer);
    }
    for (const unit of after.values()) await describe(now, unit, now.root, observer);
    return compare(before, after, ref);
  } finally {
    await old?.close();
    await removeFolder(temporary);
  }
}
