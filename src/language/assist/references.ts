import fs from 'node:fs';
import path from 'node:path';
import type { Span } from '../../authoring/findings';
import { manualOf } from '../../catalog/manual';
import { scriptsNamed } from '../../catalog/names';
import { mayBeScript } from '../../formats/recognise';
import type { Script } from '../../model/script';

export interface Reference extends Span {
  target: string;
}

/** syntaxes/references.tmLanguage.json colours the same. A full stop after the name ends the sentence. */
const REFERENCE = /@(tool|manual):\/\/([\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*)/gu;

function targetOf(scheme: string, name: string, folder: string, scripts: Script[]): string | undefined {
  const beside = path.join(folder, `${name}.manual.md`);
  if (scheme === 'manual' && fs.existsSync(beside)) return beside;
  const named = scriptsNamed(name, scripts);
  const script = named.find(({ file }) => path.dirname(file) === folder) ?? named[0];
  return script && (scheme === 'manual' ? manualOf(script) : script.file);
}

/** Each `@tool://name` and `@manual://name` of a script or manual that leads to a file. The nearest one wins. */
export function referencesIn(file: string, text: string, scripts: Script[]): Reference[] {
  if (!file.endsWith('.manual.md') && !mayBeScript(file, text)) return [];
  return [...text.matchAll(REFERENCE)].flatMap(({ 0: whole, 1: scheme, 2: name, index }) => {
    const target = targetOf(scheme!, name!, path.dirname(file), scripts);
    return target ? { start: index, end: index + whole.length, target } : [];
  });
}
