import fs from 'node:fs';
import path from 'node:path';
import { shownPath } from '../catalog/names';
import { ToolcribError } from '../base/errors';
import { KINDS } from '../kinds';
import { udfNameProblem } from '../kinds/sql-names';
import type { Script } from '../model/script';
import { causeOfWriteFault, makeFolder, removeTree } from '../store/disk';
import { isVariableName } from '../authoring/style';
import { manualText } from './manual-text';
import { promptxTool } from '../formats/promptx/template';

export const TEMPLATE_KINDS = ['tool', 'eidos-tool', 'action', 'udf'] as const;
export type TemplateKind = (typeof TEMPLATE_KINDS)[number];

const NAME = /^\p{L}[\p{L}\p{Nd}_-]{0,63}$/u;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/i;
/** The templates use these themselves. */
const TAKEN_IN_CODE = new Set(['meta', 'eidos', 'Object', 'undefined', 'module', 'exports', 'require']);

/** A query could call a name with a hyphen only in quotes. */
function scriptNameOf(kind: TemplateKind, name: string): string {
  return kind === 'udf' ? name.replaceAll('-', '_') : name;
}

function fileOf(root: string, kind: TemplateKind, name: string): string {
  if (kind !== 'tool') return path.resolve(root, 'scripts', `${name}.ts`);
  return path.resolve(root, '.promptx', 'resource', 'tool', name, `${name}.tool.js`);
}

/** Why a new script cannot have this name, given the scripts that there are. */
export function newNameProblem(
  root: string,
  kind: TemplateKind,
  name: string,
  scripts: readonly Script[] = [],
): string | undefined {
  if (!NAME.test(name))
    return 'A name starts with a letter, and has up to 64 letters, digits, hyphens and underscores.';
  if (WINDOWS_DEVICE.test(name)) return `Windows allows no file named "${name}".`;
  const file = fileOf(root, kind, name);
  if (fs.existsSync(file)) return `${shownPath(file, root)} already exists.`;
  const namesake = scripts.find((script) => script.name === scriptNameOf(kind, name));
  if (namesake) return `${shownPath(namesake.file, root)} is already named "${namesake.name}".`;
  return kind === 'udf' ? udfNameProblem(scriptNameOf(kind, name)) : undefined;
}

async function contentsOf(
  file: string,
  kind: TemplateKind,
  name: string,
): Promise<[file: string, text: string][]> {
  if (kind !== 'tool') {
    const camel = name.replace(/[-_]+(.?)/gu, (_all, first: string) => first.toUpperCase());
    const funcName = isVariableName(camel) && !TAKEN_IN_CODE.has(camel) ? camel : 'run';
    return [
      [
        file,
        KINDS.find(({ template }) => template.id === kind)!.template.text(scriptNameOf(kind, name), funcName),
      ],
    ];
  }
  const { readScript } = await import('../formats/read');
  const [text, manual] = [promptxTool(name), path.join(path.dirname(file), `${name}.manual.md`)];
  return [
    [file, text],
    [manual, manualText(readScript(file, text)!)],
  ];
}

/** Writes all of a new script's files or none, and never over another. Gives their paths, the script's first. */
export async function createScript(
  root: string,
  kind: TemplateKind,
  name: string,
  scripts: readonly Script[] = [],
): Promise<string[]> {
  const problem = newNameProblem(root, kind, name, scripts);
  if (problem) throw new ToolcribError('INVALID_PARAMS', problem, { hint: 'Choose another name.' });
  const contents = await contentsOf(fileOf(root, kind, name), kind, name);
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
