import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { nearest } from '../base/nearest';
import { isInside } from '../base/paths';
import { WHAT_A_SCRIPT_IS } from '../formats';
import { scriptId, stemOf, type Script } from '../model/script';

export function byName(a: Script, b: Script): number {
  const keyOf = (script: Script) => `${script.name.toLowerCase()}\0${script.name}\0${scriptId(script)}`;
  return keyOf(a) < keyOf(b) ? -1 : 1;
}

/** The scripts of this name, or else those whose file has it, which is how PromptX addresses a tool. */
export function scriptsNamed(name: string, scripts: Script[]): Script[] {
  const named = scripts.filter((script) => script.name === name);
  return named.length > 0 ? named : scripts.filter((script) => stemOf(script.file) === name);
}

export function shownPath(file: string, root: string): string {
  return isInside(file, root) ? path.relative(root, file) : file;
}

export function ambiguousName(name: string, scripts: Script[], root: string): ToolcribError {
  const files = scripts.map((script) => shownPath(scriptId(script), root)).sort();
  return new ToolcribError(
    'AMBIGUOUS_NAME',
    `${files.length} scripts are named "${name}": ${files.join(' and ')}.`,
  );
}

export function notFound(target: string, isPath: boolean, scripts: Script[], root: string): ToolcribError {
  const names = scripts.map((script) => (isPath ? shownPath(scriptId(script), root) : script.name));
  const meant = nearest(target, names);
  const message = isPath ? `There is no file ${target}.` : `There is no script named "${target}".`;
  return new ToolcribError('NOT_FOUND', meant ? `${message} Did you mean "${meant}"?` : message);
}

export function notAScript(file: string, isReadable: boolean, root: string): ToolcribError {
  const name = shownPath(file, root);
  if (!isReadable) {
    return new ToolcribError('INVALID_SCRIPT', `${name} cannot be read.`, { hint: 'Check its permissions.' });
  }
  return new ToolcribError('INVALID_SCRIPT', `${name} is not a script that Toolcrib runs.`, {
    hint: WHAT_A_SCRIPT_IS,
  });
}

/** For a target that is a file, and names none of its scripts. */
export function noSingleScript(
  file: string,
  exported: string | undefined,
  scripts: Script[],
  root: string,
): ToolcribError {
  const hint = `Name one of ${scripts.map((script) => shownPath(scriptId(script), root)).join(', ')}.`;
  return exported === undefined
    ? new ToolcribError('AMBIGUOUS_NAME', `${shownPath(file, root)} has ${scripts.length} scripts.`, { hint })
    : new ToolcribError('NOT_FOUND', `${shownPath(file, root)} exports no script as "${exported}".`, {
        hint,
      });
}
