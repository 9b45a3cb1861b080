import fs from 'node:fs';
import path from 'node:path';
import { caseFilesOf, CASES_SUFFIX, ownCaseFileOf, serverToolOf } from '../catalog/case-files';
import { discover } from '../catalog/discovery';
import { ToolcribError, tryOr } from '../base/errors';
import { isInside } from '../base/paths';
import { isSourceFile } from '../formats/recognise';
import { scriptId, type Script } from '../model/script';
import { namesIn } from '../store/disk';
import { isFolder, realPathOf } from '../base/real-path';
import { isWholeServer } from '../model/server';
import type { CaseParts } from './case';
import { readCases } from './file';

export interface CaseFile {
  file: string;
  /** Those that its name fits. It can run only where that is exactly one. */
  scripts: Script[];
}

export function withScripts(file: string, scripts: readonly Script[]): CaseFile {
  const neighbours = scripts.filter((script) => path.dirname(script.file) === path.dirname(file));
  const served = serverToolOf(file, neighbours);
  if (served) return { file, scripts: [served] };
  // A file that is named `tools.add.ts` comes before the export `add` of `tools.ts`.
  const fitting = [1, 0, 2].map((form) => neighbours.filter((script) => caseFilesOf(script)[form] === file));
  return { file, scripts: fitting.find((found) => found.length > 0) ?? [] };
}

export function scriptOf({ file, scripts }: CaseFile): Script {
  if (scripts.length === 1) return scripts[0]!;
  const name = path.basename(file);
  if (scripts.length === 0) {
    throw new ToolcribError('NOT_FOUND', `No script beside ${name} has its name.`, {
      hint: `If the script has moved, move this file beside it. Name it after the script's file: greet.tool.js has greet.tool${CASES_SUFFIX}.`,
    });
  }
  if (scripts.every((script) => script.file === scripts[0]!.file)) {
    const own = scripts.map((script) => path.basename(ownCaseFileOf(script) ?? name)).join(' or ');
    const message = `${path.basename(scripts[0]!.file)} has ${scripts.length} tools, and ${name} does not say which it tests.`;
    throw new ToolcribError('AMBIGUOUS_NAME', message, { hint: `Rename it to ${own}.` });
  }
  const rivals = scripts.map((script) => path.basename(script.file)).join(' and ');
  throw new ToolcribError('AMBIGUOUS_NAME', `${name} fits both ${rivals}.`, { hint: 'Rename one of them.' });
}

/** Other programs use the suffix too. Without a script, only a file in our form has lost its script. */
function isOurs({ file, scripts }: CaseFile): boolean {
  return scripts.length > 0 || tryOr(() => readCases(file), []).length > 0;
}

function caseFilesIn(folders: Iterable<string>, scripts: readonly Script[]): CaseFile[] {
  return [...new Set(folders)]
    .flatMap((folder) => {
      const names = isFolder(folder) ? namesIn(folder) : [];
      return names.filter((name) => name.endsWith(CASES_SUFFIX)).map((name) => path.join(folder, name));
    })
    .sort()
    .map((file) => withScripts(file, scripts))
    .filter(isOurs);
}

/** The case files beside these scripts. */
export function caseFilesBeside(scripts: readonly Script[]): CaseFile[] {
  const folders = scripts.map(({ file }) => path.dirname(file));
  return caseFilesIn(folders, scripts);
}

async function scriptsIn({ catalog }: CaseParts, files: string[]): Promise<Script[]> {
  const answers = await Promise.allSettled(
    files.filter(isSourceFile).map((file) => catalog.resolveAll(file)),
  );
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}

async function caseFilesAt(parts: CaseParts, target: string): Promise<CaseFile[]> {
  const given = path.resolve(parts.root, target);
  if (isFolder(given)) {
    const real = realPathOf(given)!;
    // Case files too: a script that was moved away may have left one in a folder with no source.
    const isWanted = (name: string) => isSourceFile(name) || name.endsWith(CASES_SUFFIX);
    const sources = [...discover(real, isWanted, parts.catalog.servers.filter)].map((found) => found.real);
    const isListed = (await parts.catalog.list()).length > 0 && real === parts.root;
    const scripts = isListed ? parts.catalog.current() : await scriptsIn(parts, sources);
    const files = [...sources, ...scripts.map(({ file }) => file)];
    const found = caseFilesIn([real, ...files.map((file) => path.dirname(file))], scripts);
    return isListed ? found : found.filter(({ file }) => isInside(file, real));
  }
  if (target.endsWith(CASES_SUFFIX)) {
    if (!fs.existsSync(given)) {
      throw new ToolcribError('NOT_FOUND', `There is no file ${target}.`, {
        hint: 'Name a case file, a script or a folder.',
      });
    }
    const folder = realPathOf(path.dirname(given))!;
    const neighbours = namesIn(folder).map((name) => path.join(folder, name));
    const scripts = [...(await scriptsIn(parts, neighbours)), ...parts.catalog.servers.all()];
    return [withScripts(path.join(folder, path.basename(given)), scripts)];
  }
  const meant = await parts.catalog.resolveAll(target);
  if (meant.every(isWholeServer)) return caseFilesBeside(meant).filter(({ scripts }) => scripts[0]?.server);
  const existing = [...new Set(meant.flatMap(caseFilesOf))].filter((file) => file && fs.existsSync(file));
  const found = (await Promise.all(existing.map((file) => caseFilesAt(parts, file!)))).flat();
  const ids = new Set(meant.map(scriptId));
  return found.filter(({ scripts }) => scripts.some((script) => ids.has(scriptId(script))));
}

/** A target is a folder, a case file, or a script's file or name. Without any, the whole workspace. */
export async function findCaseFiles(parts: CaseParts, targets: readonly string[] = []): Promise<CaseFile[]> {
  const found = new Map<string, CaseFile>();
  for (const target of targets.length > 0 ? targets : [parts.root]) {
    for (const caseFile of await caseFilesAt(parts, target)) found.set(caseFile.file, caseFile);
  }
  return [...found.values()];
}
