import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { moveScripts } from '../../src/access/move';
import { MoveLog, REMEMBERED_PATHS } from '../../src/access/move-log';
import { forgetState, hasState, orphanedScripts } from '../../src/access/script-state';
import { NO_GRANTS } from '../../src/model/grants';
import { Installer } from '../../src/packages/installer';
import { SCRIPT_NOTE, Store } from '../../src/store/store';
import { toolSource } from '../editor/support/tools';
import { makeFolder, writeFiles } from '../support/folders';

const TOOL = toolSource('greet', 'return 1;');
const withManual = (name) => TOOL.replace('"description":""', `"manual":"@manual://${name}"`);

/** Every file below a folder, with its text. */
const contentsOf = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.statSync(path.join(folder, name)).isFile())
      .map((name) => [name.replaceAll(path.sep, '/'), fs.readFileSync(path.join(folder, name), 'utf8')]),
  );

/** A project whose `a/greet.tool.js` has cases, a manual, a variable, a grant and a file of its own. */
async function project(files = {}) {
  const root = makeFolder({
    'a/greet.tool.js': TOOL,
    'a/greet.tool.cases.json': 'cases',
    'a/greet.manual.md': 'manual',
    ...files,
  });
  const store = new Store(makeFolder());
  const at = (name) => path.join(root, name);
  const old = at('a/greet.tool.js');
  await store.variables.update(old, () => ({ API_KEY: 'k' }));
  await store.grants.update(old, () => ({ ...NO_GRANTS, read: [at('a/in'), at('ab')] }));
  writeFiles(store.foldersOf(old).data, { 'own.txt': 'own' });
  const move = (from, to) => moveScripts({ root, store, installer: new Installer(store) }, at(from), at(to));
  const everything = () => [contentsOf(root), contentsOf(store.home)];
  return { root, store, at, old, move, everything };
}

describe('moving a script', () => {
  for (const isThere of [false, true]) {
    it(`takes everything along${isThere ? ', to a file that is already there' : ''}`, async () => {
      const { root, store, at, old, move } = await project();
      const moved = at('b/hi.tool.js');
      if (isThere) fs.renameSync(old, writeFiles(root, { 'b/hi.tool.js': '' }) && moved);
      await move('a/greet.tool.js', 'b/hi.tool.js');
      assert.deepEqual(contentsOf(root), {
        'b/hi.tool.js': TOOL,
        'b/hi.tool.cases.json': 'cases',
        'b/hi.manual.md': 'manual',
      });
      assert.equal(store.variables.get(moved).API_KEY, 'k');
      assert.deepEqual(store.grants.get(moved).read, [at('a/in'), at('ab')]);
      assert.deepEqual(contentsOf(store.dataFolderOf(moved)), { 'own.txt': 'own' });
      assert.deepEqual([hasState(store, old), store.notedScripts()], [false, [moved]]);
      const log = new MoveLog(store);
      assert.deepEqual([log.secretKeyOf(moved), log.currentPathOf(old)], [old, moved]);
      assert.notEqual(log.secretKeyOf(old), old);
    });
  }

  it('moves a folder, and the grants for what is inside it', async () => {
    const { store, at, move } = await project();
    await move('a', 'lib/c');
    assert.deepEqual(store.grants.get(at('lib/c/greet.tool.js')).read, [at('lib/c/in'), at('ab')]);
  });

  it('keeps the name of a manual that the script names, and copies one that another script uses', async () => {
    const { root, move } = await project({
      'a/greet.tool.js': withManual('greet'),
      'a/other.tool.js': withManual('greet'),
    });
    await move('a/greet.tool.js', 'b/hi.tool.js');
    const manuals = Object.keys(contentsOf(root)).filter((name) => name.endsWith('.md'));
    assert.deepEqual(manuals.sort(), ['a/greet.manual.md', 'b/greet.manual.md']);
  });

  for (const [what, to, files, message] of [
    ['both files exist', 'hi.tool.js', { 'hi.tool.js': TOOL }, /Both .* exist/],
    ['the new path has state', 'used.tool.js', {}, /already has grants/],
    ['it would replace cases', 'hi.tool.js', { 'hi.tool.cases.json': 'theirs' }, /would replace/],
    ['it would be no script', 'hi.txt', {}, /no script/],
    ['the path is the same', 'a/greet.tool.js', {}, /itself/],
  ]) {
    it(`changes nothing where ${what}`, async () => {
      const { store, at, move, everything } = await project(files);
      await store.variables.update(at('used.tool.js'), () => ({ THEIRS: '1' }));
      const before = everything();
      await assert.rejects(move('a/greet.tool.js', to), message);
      assert.deepEqual(everything(), before);
    });
  }

  it('reports an old path that never had a script', async () => {
    const { move } = await project();
    await assert.rejects(move('a/gret.tool.js', 'a/greet.tool.js'), { code: 'NOT_FOUND' });
  });

  it('puts everything back when its last step fails', async () => {
    const { store, move, everything } = await project();
    writeFiles(store.home, { 'moves.json': '{"version":99,"data":{}}' });
    const before = everything();
    await assert.rejects(move('a/greet.tool.js', 'b/hi.tool.js'), /A newer Toolcrib/);
    await assert.rejects(move('a', 'c'), /A newer Toolcrib/);
    assert.deepEqual(everything(), before);
  });
});

describe('orphaned state', () => {
  it('is only that of a file which is known and gone', async () => {
    const { store, at, old } = await project();
    assert.deepEqual(orphanedScripts(store), []);
    fs.rmSync(old);
    assert.deepEqual(orphanedScripts(store), [old]);
    const note = path.join(store.stateFolderOf(old), SCRIPT_NOTE);
    fs.writeFileSync(note, at('other.tool.js'));
    assert.deepEqual(orphanedScripts(store), []);
    fs.rmSync(note);
    assert.deepEqual(orphanedScripts(store), []);
  });

  it("is forgotten with the editor's secrets", async () => {
    const { store, old } = await project();
    await forgetState(store, old);
    const [log, deleted] = [new MoveLog(store), []];
    for (let round = 0; round < 2; round++) await log.deleteForgotten(async (key) => void deleted.push(key));
    assert.deepEqual([hasState(store, old), deleted], [false, [old]]);
    assert.notEqual(log.secretKeyOf(old), old);
  });
});

describe('the log of moves', () => {
  it('drops old paths, but none that decides who has a secret', async () => {
    const { store, at, old } = await project();
    const log = new MoveLog(store);
    const [first, second] = [at('first.js'), at('second.js')];
    await log.add([
      { from: first, to: second },
      { from: second, to: old },
    ]);
    const later = Array.from({ length: REMEMBERED_PATHS }, (_, n) => ({
      from: at(`${n}.js`),
      to: at(`${n}.ts`),
    }));
    assert.equal(log.currentPathOf(first), old);
    await log.add(later);
    assert.deepEqual([log.currentPathOf(first), log.currentPathOf(at('0.js'))], [first, at('0.ts')]);
    assert.deepEqual([log.secretKeyOf(old), log.secretKeyOf(second)], [first, second]);
    assert.notEqual(log.secretKeyOf(first), first);
  });
});
