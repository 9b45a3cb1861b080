import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { shownPath } from '../catalog/names';
import type { ScriptTemplate } from '../formats/format';
import type { Script } from '../model/script';
import { causeOfWriteFault, makeFolder, removeTree } from '../store/disk';
import { manualText } from './manual-text';

const NAME = /^\p{L}[\p{L}\p{Nd}_-]{0,63}$/u;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/i;

export function scriptNameOf({ kind }: ScriptTemplate, name: string): string {
  return kind.nameFrom?.(name) ?? name;
}

/** Why a new script cannot have this name, given the scripts that there are. */
export function newNameProblem(
  root: string,
  template: ScriptTemplate,
  name: string,
  scripts: readonly Script[] = [],
): string | undefined {
  if (!NAME.test(name))
    return 'A name starts with a letter, and has up to 64 letters, digits, hyphens and underscores.';
  if (WINDOWS_DEVICE.test(name)) return `Windows allows no file named "${name}".`;
  const file = path.resolve(root, template.file(name));
  if (fs.existsSync(file)) return `${shownPath(file, root)} already exists.`;
  const scriptName = scriptNameOf(template, name);
  const namesake = scripts.find((script) => script.name === scriptName);
  if (namesake) return `${shownPath(namesake.file, root)} is already named "${namesake.name}".`;
  return template.kind.nameProblem?.(scriptName);
}

/** Writes all of a new script's files or none, and never over another. Gives their paths, the script's first. */
export async function createScript(
  root: string,
  template: ScriptTemplate,
  name: string,
  scripts: readonly Script[] = [],
): Promise<string[]> {
  const problem = newNameProblem(root, template, name, scripts);
  if (problem) throw new ToolcribError('INVALID_PARAMS', problem, { hint: 'Choose another name.' });
  const scriptFile = path.resolve(root, template.file(name));
  const source = template.text(scriptNameOf(template, name));
  const contents = new Map([[scriptFile, source]]);
  if (template.hasManual) {
    const [script] = (await import('../formats/read')).readSource(scriptFile, source).scripts;
    contents.set(path.join(path.dirname(scriptFile), `${name}.manual.md`), manualText(script!));
  }
  const written: string[] = [];
  let newFolder: string | undefined;
  for (const [file, text] of contents) {
    try {
      newFolder ??= makeFolder(path.dirname(file));
      const handle = await fs.promises.open(file, 'wx');
      written.push(file);
      await handle.writeFile(text).finally(() => handle.close());
    } catch (thrown) {
      const isTaken = !written.includes(file) && fs.existsSync(file);
      for (const made of newFolder ? [newFolder] : written) await removeTree(made);
      const cause = isTaken ? 'it already exists' : causeOfWriteFault(thrown);
      throw new ToolcribError('INVALID_PARAMS', `${shownPath(file, root)} cannot be written: ${cause}.`, {
        hint: isTaken ? 'Choose another name.' : 'Check that you may write there and that the disk has room.',
      });
    }
  }
  return written;
}
