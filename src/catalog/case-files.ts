import path from 'node:path';
import { stemOf, type Script, type ScriptKey } from '../model/script';
import { CONFIG_FILE, isServed } from '../model/server';
import { namedTool } from '../formats/server/scripts';
import { tryOr } from '../base/errors';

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
  const { dir, name, base } = path.parse(file);
  if (base === CONFIG_FILE && exported) {
    // Encoded, so that the tool's name can be read back before its server has run.
    const tool = encodeURIComponent(exported.replace('/', '.')).replaceAll('*', '%2A');
    return path.join(dir, `${name}.${tool}${CASES_SUFFIX}`);
  }
  return exported && path.join(dir, `${name}.${exported.replace(/[^\p{L}\p{N}_.$-]/gu, '_')}${CASES_SUFFIX}`);
}

/** The tool that `toolcrib.NAME.TOOL.cases.json` tests, given any script of that server. */
export function serverToolOf(caseFile: string, scripts: readonly Script[]): Script | undefined {
  const [, name, encoded = ''] =
    /^toolcrib\.([\w-]+)\.(.+)\.cases\.json$/.exec(path.basename(caseFile)) ?? [];
  const known = scripts.filter(isServed).find(({ server }) => server.name === name);
  return (
    known &&
    namedTool(
      known,
      tryOr(() => decodeURIComponent(encoded), encoded),
    )
  );
}

/** The names that a script's case file may have, the most exact first. */
export function caseFilesOf(script: ScriptKey): [own: string | undefined, full: string, short: string] {
  return [ownCaseFileOf(script), ...caseFilesFor(script.file)];
}
