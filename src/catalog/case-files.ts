import path from 'node:path';
import { stemOf, type ScriptKey } from '../model/script';

export const CASES_SUFFIX = '.cases.json';

/** `greet.tool.recording.json`, which holds the HTTP exchanges of the cases in `greet.tool.cases.json`. */
export function recordingFileFor(caseFile: string): string {
  return `${caseFile.slice(0, -CASES_SUFFIX.length)}.recording.json`;
}

/** `greet.tool.cases.json`, and the shorter `greet.cases.json` that people also write. */
export function caseFilesFor(scriptFile: string): [string, string] {
  const { dir, name } = path.parse(scriptFile);
  return [path.join(dir, name + CASES_SUFFIX), path.join(dir, stemOf(scriptFile) + CASES_SUFFIX)];
}

/** `tools.add.cases.json`, for one export of a file that may have several. */
export function ownCaseFileOf({ file, export: exported }: ScriptKey): string | undefined {
  const { dir, name } = path.parse(file);
  return exported && path.join(dir, `${name}.${exported.replace(/[^\p{L}\p{N}_.$-]/gu, '_')}${CASES_SUFFIX}`);
}

/** The names that a script's case file may have, the most exact first. */
export function caseFilesOf(script: ScriptKey): [own: string | undefined, full: string, short: string] {
  return [ownCaseFileOf(script), ...caseFilesFor(script.file)];
}
