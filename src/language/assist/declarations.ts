import fs from 'node:fs';
import path from 'node:path';
import { hasPackage } from '../../base/installed-packages';
import { foldersUpFrom } from '../../base/paths';
import { ToolcribError } from '../../base/errors';
import { kindOf } from '../../kinds';
import { dependencyProblem } from '../../model/dependencies';
import type { Script } from '../../model/script';
import { shippedFile } from '../../shipped';
import { replaceFile } from '../../store/disk';
import { indented, typeOfSchema } from './schema-type';

export const DECLARATION_FILE = 'toolcrib-env.d.ts';
const HEADER = '// Written by "Toolcrib: Write Type Declarations", which replaces this file each time.';

/** Declares what every script can use: `loadModule`, `eidos` and the `Toolcrib` namespace. */
export function globalDeclarationsFile(): string {
  return shippedFile('typings', DECLARATION_FILE);
}

/** Adds inputs (a name and a schema each) and modules to the `Toolcrib` namespace. */
export function declareKnown(inputs: [string, unknown][], specifiers: string[]): string {
  const block = (head: string, lines: string[]) => `${head} {\n${indented(lines.join('\n'))}\n}`;
  const quote = JSON.stringify;
  const inputLines = inputs.map(([name, schema]) => `${quote(name)}: ${typeOfSchema(schema)};`);
  const moduleLines = specifiers.map((name) => `${quote(name)}: typeof import(${quote(name)});`);
  return block('declare namespace Toolcrib', [
    ...(inputs.length > 0 ? [block('interface Inputs', inputLines)] : []),
    ...(specifiers.length > 0 ? [block('interface Modules', moduleLines)] : []),
  ]);
}

function declarationsFor(root: string, scripts: Script[]): string {
  const inputs = new Map(
    scripts
      .filter((script) => kindOf(script).input === 'object')
      .map(({ name, inputSchema }) => [name, inputSchema]),
  );
  const packages = [...new Set(scripts.flatMap(({ dependencies }) => Object.keys(dependencies)))]
    .filter((name) => !dependencyProblem(name, '*'))
    .sort();
  // A toolbox's path holds on one machine only, so packages that the project lacks are left untyped.
  const untyped = packages
    .filter((name) => !foldersUpFrom(root).some((folder) => hasPackage(folder, name)))
    .flatMap((name) => [`declare module '${name}';`, `declare module '${name}/*';`]);
  const globals = fs.readFileSync(globalDeclarationsFile(), 'utf8');
  return `${[HEADER, globals, declareKnown([...inputs], []), ...untyped].join('\n')}\n`;
}

/** Writes the file that gives `tsc` the scripts' types. It replaces only a file that it wrote. */
export async function writeDeclarations(root: string, scripts: Script[]): Promise<string> {
  const file = path.join(root, DECLARATION_FILE);
  if (fs.existsSync(file) && !(await fs.promises.readFile(file, 'utf8')).includes(HEADER)) {
    throw new ToolcribError('INVALID_DATA', `${file} exists, and Toolcrib did not write it.`, {
      hint: 'Rename or delete it, then run the command again.',
    });
  }
  // Atomically: a file that a full disk left empty would no longer count as Toolcrib's.
  await replaceFile(file, declarationsFor(root, scripts));
  return file;
}
