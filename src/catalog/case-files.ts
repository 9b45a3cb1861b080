import path from 'node:path';
import { stemOf } from '../model/script';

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
