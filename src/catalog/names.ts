import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { nearest } from '../base/nearest';
import { isInside } from '../base/paths';
import { formatOf, WHAT_A_SCRIPT_IS } from '../formats';
import { scriptId, stemOf, type Script } from '../model/script';

export function byName(a: Script, b: Script): number {
  const keyOf = (script: Script) => `${script.name.toLowerCase()}\0${script.name}\0${scriptId(script)}`;
  return keyOf(a) < keyOf(b) ? -1 : 1;
}

/** The scripts of this name, or else those whose file has it, which is how PromptX addresses a tool. */
export function scriptsNamed(name: string, scripts: Script[]): Script[] {
  const matches = scripts.filter((script) => script.name === name || stemOf(script.file) === name);
  const entitled = preferring(matches, (script) => !formatOf(script).yieldsName);
  return preferring(entitled, (script) => script.name === name);
}

/** Those of a file's scripts that `FILE#EXPORT` means: the export itself, else what it holds, else a name. */
export function scriptsExportedAs(exported: string, scripts: Script[]): Script[] {
  const pathsOf = (script: Script) => [script.export, ...(script.otherExports ?? [])];
  const tests = [
    (script: Script) => pathsOf(script).includes(exported),
    (script: Script) => pathsOf(script).some((one) => one?.startsWith(`${exported}.`)),
    (script: Script) => script.export !== undefined && script.name === exported,
  ];
  return tests.map((test) => scripts.filter(test)).find((found) => found.length > 0) ?? [];
}

function preferring(scripts: Script[], test: (script: Script) => boolean): Script[] {
  return scripts.some(test) ? scripts.filter(test) : scripts;
}

export function shownPath(file: string, root: string): string {
  return isInside(file, root) ? path.relative(root, file) : file;
}

const shownIds = (scripts: Script[], root: string) => scripts.map((one) => shownPath(scriptId(one), root));

export function ambiguousName(name: string, scripts: Script[], root: string): ToolcribError {
  const files = shownIds(scripts, root).sort().join(' and ');
  return new ToolcribError('AMBIGUOUS_NAME', `${scripts.length} scripts are named "${name}": ${files}.`);
}

export function notFound(target: string, isPath: boolean, scripts: Script[], root: string): ToolcribError {
  const names = scripts.map((script) => (isPath ? shownPath(scriptId(script), root) : script.name));
  const meant = nearest(target, names);
  const message = isPath ? `There is no file ${target}.` : `There is no script named "${target}".`;
  return new ToolcribError('NOT_FOUND', meant ? `${message} Did you mean "${meant}"?` : message);
}

export function notAScript(file: string, isReadable: boolean, root: string): ToolcribError {
  const name = shownPath(file, root);
  const [fault, hint] = isReadable
    ? ['is not a script that Toolcrib runs', WHAT_A_SCRIPT_IS]
    : ['cannot be read', 'Check its permissions.'];
  return new ToolcribError('INVALID_SCRIPT', `${name} ${fault}.`, { hint });
}

/** For a target that is a file, and names none of its scripts. */
export function noSingleScript(
  file: string,
  exported: string | undefined,
  scripts: Script[],
  root: string,
): ToolcribError {
  const [name, hint] = [shownPath(file, root), `Name one of ${shownIds(scripts, root).join(', ')}.`];
  return exported === undefined
    ? new ToolcribError('AMBIGUOUS_NAME', `${name} has ${scripts.length} scripts.`, { hint })
    : new ToolcribError('NOT_FOUND', `${name} exports no script as "${exported}".`, { hint });
}
