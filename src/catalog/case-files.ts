import path from 'node:path';
import { stemOf } from '../model/script';

export const CASES_SUFFIX = '.cases.json';

/** `greet.tool.cases.json`, and the shorter `greet.cases.json` that people also write. */
export function caseFilesFor(scriptFile: string): [string, string] {
  const { dir, name } = path.parse(scriptFile);
  return [path.join(dir, name + CASES_SUFFIX), path.join(dir, stemOf(scriptFile) + CASES_SUFFIX)];
}
