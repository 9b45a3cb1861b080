import fs from 'node:fs';
import path from 'node:path';
import { readSource } from '../formats/read';
import { LIMITS } from '../base/limits';
import { realPathToBe } from '../base/real-path';
import { decodeSource } from '../base/text';
import { caseFilesFor, CASES_SUFFIX, ownCaseFileOf, recordingFileFor } from '../catalog/case-files';
import type { Inquiries } from '../catalog/inquiries';
import { manualOf } from '../catalog/manual';
import { isSourceFile } from '../formats/recognise';
import { stemOf, type Script } from '../model/script';
import { CONFIG_FILE } from '../model/server';
import { namesIn } from '../store/disk';
import { FileSnapshot } from '../store/file-snapshot';
import type { Store } from '../store/store';
import type { Move } from './move-log';
import { hasState } from './script-state';

export type FileMove = Move & { copy?: boolean };

/** What follows when a file or a folder goes from one real path to another. */
export interface MovePlan extends Move {
  scripts: Move[];
  /** Case files, recordings and manuals. One that another script still uses is copied. */
  companions: FileMove[];
}

/** Resolves the links above a file, and not the file: moving a link moves no script. */
export function realLocationOf(file: string): string {
  return path.join(realPathToBe(path.dirname(file)), path.basename(file));
}

/** The scripts that the text of `file` has, or would have at the path `at`. */
export function scriptsIn(file: string, at = file): Script[] {
  const bytes = isSourceFile(at) && new FileSnapshot(file, LIMITS.sourceBytes).bytes;
  return bytes ? readSource(at, decodeSource(bytes)).scripts : [];
}

function filesAt(target: string): string[] {
  const stats = fs.lstatSync(target, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [target] : [];
  return namesIn(target)
    .filter((name) => name !== 'node_modules' && name !== '.git')
    .flatMap((name) => filesAt(path.join(target, name)));
}

/** Whether a guest has found tools in a file whose syntax may show none. */
type HadTools = (file: string) => boolean;

/** The scripts at or below `from`, whose files now lie at `now`. A broken one is known only by its state. */
export function scriptFilesAt(store: Store, from: string, now = from, hadTools?: HadTools): string[] {
  return filesAt(now).flatMap((file) => {
    const old = path.join(from, path.relative(now, file));
    const isSource = isSourceFile(old) || isSourceFile(file);
    const isScript = () => hadTools?.(old) || hasState(store, old) || scriptsIn(file, old).length > 0;
    return isSource && isScript() ? [old] : [];
  });
}

/** By their names, since syntax does not show every export. One that another file's name fits as well is left. */
function exportCaseFiles({ from, to }: Move): Move[] {
  const prefixOf = (file: string) => `${path.parse(file).name}.`;
  const [folder, prefix] = [path.dirname(from), prefixOf(from)];
  // Those are the cases of servers.
  if (CONFIG_FILE.startsWith(prefix)) return [];
  const names = namesIn(folder).filter((name) => name.startsWith(prefix));
  const rivals = names.filter((name) => isSourceFile(name) && ![from, to].includes(path.join(folder, name)));
  return names
    .filter((name) => name.slice(prefix.length).endsWith(CASES_SUFFIX))
    .filter((name) => !rivals.some((rival) => name.startsWith(prefixOf(rival))))
    .map((name) => ({
      from: path.join(folder, name),
      to: path.join(path.dirname(to), prefixOf(to) + name.slice(prefix.length)),
    }));
}

function companionsOf({ from, to }: Move, scripts: Script[]): FileMove[] {
  const folder = path.dirname(from);
  const others = namesIn(folder)
    .map((name) => path.join(folder, name))
    .flatMap((file) => (file === from || file === to ? [] : scriptsIn(file)));
  const ownCaseFiles = scripts.flatMap((script) => {
    const [own, moved] = [from, to].map((file) => ownCaseFileOf({ ...script, file }));
    return own && moved ? { from: own, to: moved } : [];
  });
  if (scripts.every((script) => script.export !== undefined)) {
    const isNew = (cases: Move) => !ownCaseFiles.some((own) => own.from === cases.from);
    ownCaseFiles.push(...exportCaseFiles({ from, to }).filter(isNew));
  }
  const companions: FileMove[] = [...new Set(caseFilesFor(from))]
    .map((file, form) => ({ from: file, to: caseFilesFor(to)[form]! }))
    .filter((cases) => !others.some(({ file }) => caseFilesFor(file)[0] === cases.from))
    .concat(ownCaseFiles)
    .flatMap((cases) => [cases, { from: recordingFileFor(cases.from), to: recordingFileFor(cases.to) }]);
  for (const manual of new Set(scripts.flatMap((script) => manualOf(script) ?? []))) {
    const name = path.basename(manual);
    // A manual that a script's text names keeps that name.
    const followsFile =
      name === `${stemOf(from)}.manual.md` && scripts.every((one) => one.manual !== stemOf(from));
    companions.push({
      from: manual,
      to: path.join(path.dirname(to), followsFile ? `${stemOf(to)}.manual.md` : name),
      copy: others.some((other) => manualOf(other) === manual),
    });
  }
  return companions.filter((file) => file.from !== file.to && fs.existsSync(file.from));
}

/** Changes nothing. `now` is whichever of the two paths has the file or folder. */
export function planMove(store: Store, { from, to }: Move, now: string, inquiries?: Inquiries): MovePlan {
  const hadTools = (file: string) => !!inquiries?.noteOn(file)?.wasFruitful;
  const scripts = scriptFilesAt(store, from, now, hadTools).map((file) => ({
    from: file,
    to: path.join(to, path.relative(from, file)),
  }));
  // A folder takes its scripts' companions with it.
  const companions = scripts[0]?.from === from ? companionsOf({ from, to }, scriptsIn(now, from)) : [];
  return { from, to, scripts, companions };
}
