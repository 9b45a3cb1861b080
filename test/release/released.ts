import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from '../support/folders';

export const FIXTURES = path.join(__dirname, 'fixtures');
export const RELEASES = fs.readdirSync(FIXTURES).filter((name) => /^[\da-f]{7}$/.test(name));

// The releases' own rule, repeated here so that a change to the product's cannot go unnoticed.
const folderOf = (script) =>
  `${path.basename(script).split('.')[0]}-${createHash('sha256').update(script).digest('hex').slice(0, 16)}`;

/** A copy of a release's fixture, as if the release had written it there. */
export function copyOfRelease(release) {
  const base = makeFolder();
  const [written, root, home] = [
    `/tmp/${release}/project`,
    path.join(base, 'project'),
    path.join(base, 'home'),
  ];
  fs.cpSync(path.join(FIXTURES, release), base, { recursive: true });

  for (const name of fs.readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.json'))) {
    const moved = (_key, value) =>
      typeof value === 'string' && value.startsWith(written)
        ? path.join(root, value.slice(written.length))
        : value;
    const file = path.join(home, name);
    fs.writeFileSync(file, JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8'), moved)));
  }
  for (const parent of ['state', 'data'].map((name) => path.join(home, name))) {
    for (const name of fs.readdirSync(parent)) {
      const script = fs.readdirSync(root).find((file) => folderOf(`${written}/${file}`) === name);
      assert.ok(script, `${name} belongs to no script.`);
      fs.renameSync(path.join(parent, name), path.join(parent, folderOf(path.join(root, script))));
    }
  }
  // Git keeps no empty folder.
  for (const name of fs.readdirSync(path.join(home, 'sessions')))
    fs.mkdirSync(path.join(home, 'sessions', name, 'home'), { recursive: true });
  return { root, home };
}
