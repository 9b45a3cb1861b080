import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError, tryOr } from '../../base/errors';
import { manifestIn } from '../../base/installed-packages';
import { fieldsOf } from '../../base/json';
import { isInside } from '../../base/paths';
import { realPathOf } from '../../base/real-path';
import type { ServerDefinition } from '../../model/script';
import { CONFIG_FILE } from '../../model/server';

const invalid = (message: string, hint: string) => new ToolcribError('INVALID_SCRIPT', message, { hint });

function isForNode(file: string): boolean {
  return /\.[cm]?js$/.test(file) || tryOr(() => /^#!.*\bnode/.test(fs.readFileSync(file, 'latin1')), false);
}

/** The program that a server's package is started by: the one named, its only one, or the one with its name. */
export function binOf(server: ServerDefinition, toolbox: string): { file: string; packageFolder: string } {
  const name = server.package!;
  const linked = path.join(toolbox, 'node_modules', name);
  const packageFolder = realPathOf(linked) ?? linked;
  const [declared, ownName] = [manifestIn(packageFolder)?.bin, path.posix.basename(name)];
  const bins = typeof declared === 'string' ? { [ownName]: declared } : fieldsOf(declared);
  const names = Object.keys(bins);
  if (names.length === 0) throw invalid(`${name} has no program to start.`, 'Check the name of the package.');
  const chosen = server.bin ?? (new Set(Object.values(bins)).size === 1 ? names[0]! : ownName);
  if (!names.includes(chosen)) {
    const message = server.bin ? `${name} has no program "${server.bin}".` : `${name} has several programs.`;
    throw invalid(message, `In ${CONFIG_FILE}, set "bin" to one of ${names.join(', ')}.`);
  }
  const file = realPathOf(path.join(packageFolder, String(bins[chosen])));
  if (file && isInside(file, packageFolder) && isForNode(file)) return { file, packageFolder };
  const hint = `Install it yourself, and give it as "command" in ${CONFIG_FILE}.`;
  throw invalid(`The program ${chosen} of ${name} is missing, or is not for Node.`, hint);
}
