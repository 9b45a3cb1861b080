import fs from 'node:fs';
import path from 'node:path';
import { messageOf, systemCodeOf, ToolcribError } from '../base/errors';
import { isInside } from '../base/paths';
import type { Catalog } from '../catalog/catalog';
import { CONFIG_FILE } from '../model/server';
import type { Installer } from '../packages/installer';
import { makeFolder, makePrivateFolder, removeTree, renamePatiently, replaceFile } from '../store/disk';
import type { Store } from '../store/store';
import { MoveLog, type Move } from './move-log';
import { type FileMove, planMove, realLocationOf, scriptsIn, type MovePlan } from './move-plan';
import { hasState } from './script-state';

interface Stores {
  root: string;
  store: Store;
  installer: Installer;
  catalog?: Catalog;
}

type Rename = (from: string, to: string) => Promise<void>;

/** Does a part of a move, and notes how to take it back. */
type Step = (action: () => unknown, undo: () => unknown) => Promise<void>;

function refusal(message: string, hint: string): ToolcribError {
  return new ToolcribError('INVALID_PARAMS', message, { hint });
}

/** Where case does not count, `A.js` exists as soon as `a.js` does, and is no other file. */
function isTaken({ from, to }: Move): boolean {
  const [old, other] = [from, to].map((file) => fs.lstatSync(file, { throwIfNoEntry: false }));
  return !!other && !(from.toLowerCase() === to.toLowerCase() && old?.ino === other.ino);
}

async function renameOnDisk(from: string, to: string): Promise<void> {
  try {
    await renamePatiently(from, to);
  } catch (error) {
    if (systemCodeOf(error) !== 'EXDEV' || !fs.statSync(from).isFile()) throw error;
    fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL);
    fs.unlinkSync(from);
  }
}

async function moveState({ store, installer }: Stores, { from, to }: Move, step: Step): Promise<void> {
  await step(
    () => installer.reassign(from, to),
    () => installer.reassign(from, from),
  );
  for (const folderOf of [store.dataFolderOf, store.stateFolderOf].map((method) => method.bind(store))) {
    await removeTree(folderOf(to));
    if (!fs.existsSync(folderOf(from))) continue;
    makePrivateFolder(path.dirname(folderOf(to)));
    await step(
      () => renamePatiently(folderOf(from), folderOf(to)),
      () => renamePatiently(folderOf(to), folderOf(from)),
    );
  }
}

/** A grant for something inside a moved folder goes on naming the same files. */
async function moveGrants(store: Store, scriptFile: string, { from, to }: Move, step: Step): Promise<void> {
  const old = store.grants.get(scriptFile);
  if (![...old.read, ...old.write].some((file) => isInside(file, from))) return;
  const moved = (file: string) => (isInside(file, from) ? path.join(to, path.relative(from, file)) : file);
  const grants = { ...old, read: old.read.map(moved), write: old.write.map(moved) };
  await step(
    () => store.grants.update(scriptFile, () => grants),
    () => store.grants.update(scriptFile, () => old),
  );
}

/** The lockfile names scripts by their paths. */
async function moveInLock({ installer, root }: Stores, { from, to }: Move, step: Step): Promise<void> {
  const lock = installer.lockIn(root);
  const text = lock.textAfterMove(from, to);
  if (text === undefined) return;
  const old = fs.readFileSync(lock.file);
  await step(
    () => replaceFile(lock.file, text),
    () => fs.writeFileSync(lock.file, old),
  );
}

function checkPlan(store: Store, { scripts, companions }: MovePlan): void {
  const occupied = scripts.find(({ to }) => hasState(store, to))?.to;
  if (occupied) {
    throw refusal(
      `${occupied} already has grants, variables or other state of its own.`,
      `Choose another name, or delete ${store.stateFolderOf(occupied)} and ${store.dataFolderOf(occupied)}.`,
    );
  }
  const taken = companions.find(
    (file, index) => isTaken(file) || companions.findIndex(({ to }) => to === file.to) < index,
  );
  if (taken)
    throw refusal(`${taken.from} would replace ${taken.to}.`, 'Merge the two, or delete one, and try again.');
}

/** Does all of a plan or, after a failure, takes back what it did. An editor passes its own way to rename a file. */
export async function applyMove(
  stores: Stores,
  plan: MovePlan,
  { files = plan.companions, rename = renameOnDisk }: { files?: FileMove[]; rename?: Rename } = {},
): Promise<void> {
  const { store } = stores;
  checkPlan(store, plan);
  const undoing: (() => unknown)[] = [];
  const step: Step = async (action, undo) => {
    await action();
    undoing.unshift(undo);
  };
  try {
    for (const { from, to, copy } of files) {
      makeFolder(path.dirname(to));
      await step(
        () => (copy ? fs.copyFileSync(from, to) : rename(from, to)),
        () => (copy ? fs.unlinkSync(to) : rename(to, from)),
      );
    }
    for (const script of plan.scripts) {
      await moveGrants(store, script.from, plan, step);
      await moveState(stores, script, step);
    }
    await moveInLock(stores, plan, step);
    await new MoveLog(store).add(plan.scripts);
  } catch (cause) {
    const left: string[] = [];
    for (const undo of undoing) await (async () => undo())().catch((error) => left.push(messageOf(error)));
    throw new ToolcribError('INVALID_DATA', `Cannot move ${plan.from}: ${messageOf(cause)}`, {
      hint:
        left.length > 0
          ? `Nothing was deleted, but not all could be put back: ${left.join('; ')}`
          : 'Everything is where it was. Correct the cause and try again.',
    });
  }
  for (const { to } of plan.scripts) if (fs.existsSync(store.stateFolderOf(to))) store.noteScript(to);
  for (const { from, to } of plan.scripts) stores.catalog?.inquiries.follow(from, to);
}

/** Moves a script, or a folder of them, unless it is already at `newPath`, and all that belongs to it. */
export async function moveScripts(stores: Stores, oldPath: string, newPath: string): Promise<MovePlan> {
  const move = { from: realLocationOf(oldPath), to: realLocationOf(newPath) };
  const { from, to } = move;
  const isThere = !fs.existsSync(from);
  if (stores.catalog?.servers.startedBy(from).length) {
    throw refusal(
      `${from} belongs to an MCP server, whose state cannot be moved.`,
      `Move its file yourself and correct ${CONFIG_FILE}. Then give it its grants and variables again.`,
    );
  }
  if (isInside(to, from))
    throw refusal(`${from} cannot be moved onto or into itself.`, 'Choose another name.');
  if (!isThere && isTaken(move))
    throw refusal(`Both ${from} and ${to} exist.`, 'Choose another name, or delete one of them first.');
  const plan = planMove(stores.store, move, isThere ? to : from, stores.catalog?.inquiries);
  const hasLeftSomething = (script: Move) =>
    plan.companions.length > 0 || fs.existsSync(stores.store.stateFolderOf(script.from));
  if (plan.scripts.length === 0 || (isThere && !plan.scripts.some(hasLeftSomething))) {
    const hint = "Name a script's file or a folder of scripts, and its new path.";
    const message = `There is no script at ${from}, and nothing of one to move to ${to}.`;
    throw new ToolcribError('NOT_FOUND', message, { hint });
  }
  if (!isThere && scriptsIn(from, to).length < scriptsIn(from).length)
    throw refusal(`As ${path.basename(to)} it would be no script.`, 'Keep the ending of its name.');
  await applyMove(stores, plan, { files: isThere ? plan.companions : [move, ...plan.companions] });
  return plan;
}
