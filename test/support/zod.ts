import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../../scripts/setup/commands';

/** The real zod, from this project's own packages, for a test's registry. */
export function zodRelease() {
  const folder = path.join(ROOT, 'node_modules', 'zod');
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => /\.(c?js|json)$/.test(name));
  const files = Object.fromEntries(names.map((name) => [name, read(name)]));
  return { name: 'zod', version: JSON.parse(read('package.json')).version, files };
}
