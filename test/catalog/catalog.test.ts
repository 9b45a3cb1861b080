import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Catalog } from '../../src/catalog/catalog';
import { LIMITS } from '../../src/base/limits';
import { makeFolder, writeFiles } from '../support/folders';

const tool = (name) => `module.exports = { getMetadata: () => ({ id: '${name}' }), execute() {} };`;
const names = (scripts) => scripts.map(({ name }) => name);
const toolsAt = (stems) => Object.fromEntries(stems.map((stem) => [`${stem}.tool.js`, tool(stem)]));

function open(files, options = {}) {
  const root = makeFolder(files);
  return { root, catalog: new Catalog({ root, ...options }), at: (name) => path.join(root, name) };
}

describe('discovery', () => {
  it('ignores what git ignores, in a walk and for a single file', async () => {
    const stems = [
      'a',
      'x1',
      'build/a',
      'p/build/a',
      'p/x1',
      'p/x2',
      'p/top',
      'p/q/top',
      'p/q/deep',
      'deep',
      '[id] 汉/a',
      '[id] 汉/b',
      'own',
      'Build/b',
    ];
    const { root, catalog } = open({
      ...toolsAt(stems),
      '.gitignore': '\uFEFFbuild/\r\nx*.js\r\n',
      'p/.gitignore': '# note\n!build/\n!x2.tool.js\n/top.tool.js\ndeep.tool.js\n',
      '[id] 汉/.gitignore': 'a.*',
    });
    const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
    git('init', '--quiet');
    writeFiles(root, { '.git/info/exclude': 'own.*' });
    const expected = git('ls-files', '-z', '--others', '--exclude-standard', '*.js')
      .split('\0')
      .filter(Boolean)
      .map((file) => file.replace('.tool.js', ''));
    assert.ok(expected.includes('p/build/a') && !expected.includes('p/x1'));
    assert.deepEqual(names(await catalog.list()).sort(), expected.sort());
    const single = new Catalog({ root });
    for (const stem of stems) await single.refresh(`${stem}.tool.js`);
    assert.deepEqual(single.current(), catalog.current());
    assert.deepEqual(names(await new Catalog({ root: path.join(root, 'p') }).list()), [
      'p/build/a',
      'p/q/top',
      'p/x2',
    ]);
    assert.deepEqual(names(await new Catalog({ root: path.join(root, 'build') }).list()), ['build/a']);
  });

  it('always searches .promptx/resource, and never node_modules', async () => {
    const stems = ['.promptx/resource/tool/a', '.promptx/toolbox/b', '.promptx/c', 'node_modules/d/d'];
    const { catalog } = open({ ...toolsAt(stems), '.gitignore': '.promptx\n*.js' });
    assert.deepEqual(names(await catalog.list()), [stems[0]]);
  });

  it('follows links, and lists each file once', async () => {
    const outside = makeFolder({ 'b.tool.js': tool('b') });
    const { catalog, root, at } = open(
      { 'src/a.tool.js': tool('a') },
      { toolFolders: [outside, '/no/such/folder'] },
    );
    const links = {
      'src/loop': root,
      again: at('src'),
      out: outside,
      'same.tool.js': at('src/a.tool.js'),
      self: at('self'),
      up: '..',
    };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, at(name));
    assert.deepEqual(
      (await catalog.list()).map(({ file }) => file),
      [at('src/a.tool.js'), path.join(outside, 'b.tool.js')],
    );
    assert.equal((await catalog.resolve('b')).folder, outside);
  });

  it('lists a script past the size limit as broken, and passes over a large bundle', async () => {
    const padding = ' '.repeat(LIMITS.sourceBytes);
    const { catalog } = open({ 'big.tool.js': tool('x') + padding, 'bundle.js': padding + ';' });
    assert.deepEqual(
      (await catalog.list()).map(({ name, error }) => [name, error.code]),
      [['big', 'TOO_LARGE']],
    );
    assert.equal((await catalog.resolve('bundle.js')).script.error.code, 'TOO_LARGE');
  });
});

describe('Catalog', () => {
  it('resolves names, addresses and files to one object, until the file changes', async () => {
    const { catalog, root, at } = open({
      'dir/stem.tool.js': Buffer.from(`\uFEFF${tool('one')}`, 'utf16le'),
    });
    const first = await catalog.resolve('one');
    assert.equal(first.folder, root);
    for (const target of ['one', '@tool://one', '@tool://stem', 'dir/stem.tool.js', at('dir/stem.tool.js')]) {
      assert.equal(await catalog.resolve(target), first);
    }
    writeFiles(root, { 'dir/stem.tool.js': tool('two') });
    await assert.rejects(catalog.resolve('one'), { code: 'NOT_FOUND' });
    assert.equal((await catalog.resolve('dir/stem.tool.js')).script.name, 'two');
  });

  it('resolves a file that is ignored or outside, without listing it', async () => {
    const outside = makeFolder({ 'b.tool.js': tool('b') });
    const { catalog } = open({ 'a.tool.js': tool('a'), '.gitignore': 'a.*' });
    assert.equal((await catalog.resolve('a.tool.js')).script.name, 'a');
    assert.equal((await catalog.resolve(path.join(outside, 'b.tool.js'))).folder, outside);
    assert.deepEqual(await catalog.list(), []);
  });

  it('explains what it cannot resolve', async () => {
    const { catalog, root } = open({ 'a.tool.js': tool('weigh'), 'plain.js': '' });
    await assert.rejects(catalog.resolve('wiegh'), { code: 'NOT_FOUND', message: /Did you mean "weigh"/ });
    await assert.rejects(catalog.resolve('a.tol.js'), { code: 'NOT_FOUND', message: /no file.*"a.tool.js"/ });
    await assert.rejects(catalog.resolve('plain.js'), { code: 'INVALID_SCRIPT', message: /not a script/ });
    await catalog.resolve('weigh');
    writeFiles(root, { 'b.tool.js': tool('weigh') });
    await catalog.refresh('b.tool.js');
    await assert.rejects(catalog.resolve('weigh'), {
      code: 'AMBIGUOUS_NAME',
      message: /a.tool.js and b.tool.js/,
    });
  });

  it('shows unsaved text, but resolves what is on disk', async () => {
    let draft = tool('draft');
    const { catalog } = open({ 'a.tool.js': tool('saved') }, { unsavedText: () => draft });
    assert.deepEqual(names(await catalog.list()), ['draft']);
    assert.equal((await catalog.resolve('saved')).script.name, 'saved');
    draft += '(';
    await catalog.refresh('a.tool.js');
    const [broken] = catalog.current();
    assert.deepEqual([broken.name, broken.error.code], ['draft', 'INVALID_SCRIPT']);
    draft = undefined;
    await catalog.refresh('a.tool.js');
    assert.deepEqual(names(catalog.current()), ['saved']);
  });

  it('follows files, folders and .gitignore, and tells only of real changes', async () => {
    const { catalog, root, at } = open(toolsAt(['a', 'dir/b']));
    await catalog.list();
    const seen = [];
    const listening = catalog.onDidChange(() => seen.push(names(catalog.current()).join()));
    writeFiles(root, { 'a.tool.js': `${tool('a')} // note`, 'c.tool.js': tool('c') });
    await Promise.all([catalog.refresh(at('a.tool.js')), catalog.refresh(at('c.tool.js'))]);
    fs.rmSync(at('dir'), { recursive: true });
    await catalog.refresh(at('dir'));
    fs.rmSync(at('c.tool.js'));
    await catalog.refresh(at('c.tool.js'));
    writeFiles(root, { '.gitignore': 'a.*' });
    await catalog.refresh(at('.gitignore'));
    listening.dispose();
    fs.rmSync(at('.gitignore'));
    assert.deepEqual(names(await catalog.list()), ['a']);
    assert.deepEqual(seen, ['a,c,dir/b', 'a,c', 'a', '']);
  });

  it('takes paths through a link to the root', async () => {
    const root = makeFolder({ 'a.tool.js': tool('a') });
    const link = path.join(makeFolder(), 'link');
    fs.symlinkSync(root, link);
    const unsavedText = (file) => (file === path.join(link, 'a.tool.js') ? tool('draft') : undefined);
    const catalog = new Catalog({ root: link, unsavedText });
    await catalog.refresh(path.join(link, 'a.tool.js'));
    const [script] = catalog.current();
    assert.deepEqual([script.file, script.name], [path.join(root, 'a.tool.js'), 'draft']);
  });

  it('looks only at the paths that it is told have changed, unless one is a folder', async () => {
    const { root, catalog, at } = open({ ...toolsAt(['a', 'b']), 'other.js': '' });
    await catalog.list();
    writeFiles(root, { ...toolsAt(['c', 'untold', 'dir/d']), 'other.js': '// edited' });
    fs.rmSync(at('b.tool.js'));
    assert.deepEqual(names(await catalog.listAfter([at('other.js')])), ['a', 'b']);
    assert.deepEqual(names(await catalog.listAfter(['b.tool.js', 'c.tool.js'].map(at))), ['a', 'c']);
    assert.deepEqual(names(await catalog.listAfter([at('dir')])), ['a', 'c', 'dir/d', 'untold']);
  });

  it('spares a fresh process the parser, and carries the last good name to it', () => {
    const [root, cacheFolder] = [
      makeFolder({ 'a.tool.js': tool('weigh'), 'plain.js': 'let a;' }),
      makeFolder(),
    ];
    const program = `
      const { Catalog } = require(${JSON.stringify(require.resolve('../../src/catalog/catalog'))});
      new Catalog(${JSON.stringify({ root, cacheFolder })}).resolve('weigh').then(({ script }) => {
        const parsed = Object.keys(require.cache).some((file) => /babel.parser/.test(file));
        console.log(JSON.stringify([parsed, !!script.error]));
      });`;
    const run = () =>
      JSON.parse(execFileSync(process.execPath, ['--import', 'tsx', '-e', program], { encoding: 'utf8' }));
    assert.deepEqual(
      [run(), run()],
      [
        [true, false],
        [false, false],
      ],
    );
    const folder = path.join(cacheFolder, 'scripts');
    for (const name of fs.readdirSync(folder)) fs.truncateSync(path.join(folder, name), 90);
    assert.deepEqual(run(), [true, false]);
    writeFiles(root, { 'a.tool.js': `${tool('weigh')}(` });
    assert.deepEqual(run(), [true, true]);
  });
});
