import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { extract } from 'tar';
import { WorkspaceLock } from '../../src/packages/lock/workspace-lock';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';
import { release } from './setup';

const top = (version) => ({
  name: 'top',
  version,
  manifest: { dependencies: { leaf: '^1.0.0' }, optionalDependencies: { '@only/aix': '1.0.0' } },
  files: { 'index.js': `module.exports = 'top ${version}, ' + require('leaf');` },
});

const toolNeeding = (dependencies, list = JSON.stringify(dependencies)) => `module.exports = {
  getMetadata: () => ({ id: 'demo', description: 'Names its packages.' }),
  getDependencies: () => (${list}),
  getSchema: () => ({ type: 'object', properties: {} }),
  execute: () => [${Object.keys(dependencies).map((name) => `require('${name}')`)}].join(', '),
};`;

describe('toolcrib lock', () => {
  let registry, folder, crib;
  const newUser = () => commandLine(folder, { env: { npm_config_registry: registry.url } });
  const lockText = () => fs.readFileSync(path.join(folder, 'toolcrib.lock'), 'utf8');
  const edit = (...args) => writeFiles(folder, { 'demo.tool.js': toolNeeding(...args) });
  const valueFor = async (user) => {
    const { document } = await user.json(['run', 'demo']);
    return document.value ?? document.error.message;
  };
  const lock = async (...flags) => {
    const { code, document } = await crib.json(['lock', ...flags]);
    assert.equal(code, 0, JSON.stringify(document));
    return document;
  };
  const publishNewer = () => [top('1.1.0'), release('leaf', '1.1.0')].forEach(registry.publish);

  beforeEach(async () => {
    registry = await startRegistry([
      top('1.0.0'),
      release('leaf', '1.0.0'),
      release('@only/aix', '1.0.0', { os: ['aix'] }),
      release('plugin', '1.0.0', { peerDependencies: { leaf: '^1.0.0' } }),
    ]);
    folder = makeFolder({ 'demo.tool.js': toolNeeding({ top: '^1.0.0' }) });
    crib = newUser();
  });
  afterEach(() => registry.close());

  for (const place of ['a toolbox', 'node_modules']) {
    it(`first locks the version that a project's tool runs with, from ${place}`, async () => {
      writeFiles(folder, {
        'package.json': JSON.stringify({ dependencies: { leaf: '^1.0.0' } }),
        'demo.tool.js': toolNeeding({ leaf: '' }, '{}'),
        ...(place === 'node_modules' && {
          'node_modules/leaf/package.json': '{ "version": "1.0.0" }',
          'node_modules/leaf/index.js': "module.exports = 'leaf 1.0.0';",
        }),
      });
      assert.equal(await valueFor(crib), 'leaf 1.0.0');
      publishNewer();
      assert.deepEqual((await lock()).packages, ['leaf@1.0.0']);
      assert.deepEqual((await lock('--check')).stale, []);
      assert.deepEqual((await lock('--update')).packages, ['leaf@1.1.0']);
    });
  }

  it('follows a moved script, and a moved folder', async () => {
    await lock();
    const before = lockText();
    assert.equal((await crib.run(['move', 'demo.tool.js', 'a/new.tool.js'])).code, 0);
    assert.equal((await crib.run(['move', 'a', 'b'])).code, 0);
    assert.equal(lockText(), before.replace('demo.tool.js', 'b/new.tool.js'));
    assert.deepEqual((await lock('--check')).stale, []);
  });

  it("gives a peer that the tool does not import its project's range, also in a pack", async function () {
    this.timeout(120_000);
    publishNewer();
    const project = (leaf) => ({
      'package.json': JSON.stringify({ dependencies: { plugin: '^1.0.0', leaf } }),
    });
    const tool = toolNeeding({ plugin: '' }, '{}');
    registry.publish({
      ...release('plugin', '1.1.0', { peerDependencies: { leaf: '^1.0.0' } }),
      files: { 'index.js': "module.exports = require('leaf');" },
    });
    writeFiles(folder, { ...project('~1.0.0'), 'demo.tool.js': tool });
    const out = makeFolder();
    const file = path.join(out, 'demo.tgz');
    assert.equal((await crib.run(['pack', '--format', 'npm', '--name', 'demo', '--out', file])).code, 0);
    extract({ file, cwd: out, sync: true });
    assert.equal(require(path.join(out, 'package/toolboxes/0/node_modules/plugin')), 'leaf 1.0.0');

    assert.deepEqual((await lock()).packages, ['leaf@1.0.0', 'plugin@1.1.0']);
    assert.deepEqual((await lock('--check')).stale, []);
    assert.doesNotMatch((await crib.run(['check'])).stdout, /stale-lock/);
    const { stdout, stderr } = await newUser().run(['run', 'demo']);
    assert.match(stdout, /leaf 1\.0\.0/);
    assert.doesNotMatch(stderr, /stale/);
    writeFiles(folder, project('^1.1.0'));
    assert.match((await crib.run(['check'])).stdout, /stale for "leaf"/);
    assert.deepEqual((await lock()).stale, ['demo.tool.js']);
    assert.equal(await valueFor(crib), 'leaf 1.1.0');
  });

  it('gives a clone the locked versions, and everyone the newer ones after --update', async () => {
    assert.deepEqual((await lock()).packages, ['@only/aix@1.0.0', 'leaf@1.0.0', 'top@1.0.0']);
    assert.doesNotMatch(lockText(), /127\.0\.0\.1|http|crib-test/);
    assert.ok(registry.requests.every(({ path }) => !path.endsWith('.tgz')));
    publishNewer();
    const teammate = newUser();
    assert.equal(await valueFor(teammate), 'top 1.0.0, leaf 1.0.0');
    assert.equal((await lock()).changed, false);
    await lock('--update');
    assert.equal(await valueFor(teammate), 'top 1.1.0, leaf 1.1.0');
  });

  it('first locks what is installed, and installs nothing again for it', async () => {
    await valueFor(crib);
    publishNewer();
    assert.ok((await lock()).packages.includes('top@1.0.0'));
    assert.doesNotMatch((await crib.run(['run', 'demo'])).stderr, /Installing/);
  });

  it('reports a stale lock, and keeps what fits beside a new peer and an alias', async () => {
    assert.equal((await crib.run(['lock', '--check'])).code, 1);
    await lock();
    publishNewer();
    edit({ top: '>=1.0.0', plugin: '^1.0.0', other: 'npm:leaf@1.0.0' });
    const [before, asked] = [lockText(), registry.requests.length];
    const { code, document } = await crib.json(['lock', '--check']);
    assert.deepEqual([code, document.stale], [1, ['demo.tool.js']]);
    assert.deepEqual([lockText(), registry.requests.length], [before, asked]);
    const codes = async () => (await crib.json(['check'])).document.findings.map(({ code }) => code);
    assert.deepEqual(await codes(), ['stale-lock']);

    const expected = 'top 1.0.0, leaf 1.0.0, plugin 1.0.0, leaf 1.0.0';
    const stale = await newUser().json(['run', 'demo']);
    assert.equal(stale.document.value, expected);
    assert.match(stale.stderr + stale.stdout, /toolcrib\.lock is stale/);
    await lock();
    await lock('--check');
    assert.deepEqual(await codes(), []);
    assert.equal(await valueFor(newUser()), expected);
  });

  it('locks a computed list', async () => {
    edit({ leaf: '' }, "{ leaf: process.pid > 0 ? '^1.0.0' : '' }");
    assert.deepEqual((await lock()).packages, ['leaf@1.0.0']);
  });

  it('refuses a download that does not match its hash', async () => {
    await lock();
    const data = JSON.parse(lockText());
    data.entries[0].packages['leaf@1.0.0'].integrity = `sha512-${Buffer.alloc(64).toString('base64')}`;
    writeFiles(folder, { 'toolcrib.lock': JSON.stringify(data) });
    assert.match(await valueFor(crib), /does not match the version and integrity hash/);
  });

  it('follows the lock on a registry that has its own download addresses', async () => {
    await lock();
    publishNewer();
    const origin = registry.url;
    const mirror = await startRegistry([]);
    mirror.intercept = (request, response) => {
      if (request.url.endsWith('.tgz')) return false;
      void fetch(new URL(request.url, origin)).then(async (answer) => response.end(await answer.text()));
      return true;
    };
    try {
      const user = commandLine(folder, { env: { npm_config_registry: mirror.url } });
      assert.equal(await valueFor(user), 'top 1.0.0, leaf 1.0.0');
    } finally {
      await mirror.close();
    }
  });

  it('names a merge conflict, and replaces the file only with --update', async () => {
    writeFiles(folder, { 'toolcrib.lock': '<<<<<<< HEAD\n' });
    assert.match(await valueFor(crib), /merge conflict/);
    assert.equal((await crib.run(['lock'])).code, 1);
    assert.equal((await lock('--update')).changed, true);
    writeFiles(folder, { 'toolcrib.lock': '{ "version": 2 }' });
    assert.match((await crib.run(['lock', '--update'])).stderr, /newer Toolcrib/);
  });
});

describe('toolcrib.lock', () => {
  const integrity = 'sha512-AAAA';
  const entryWith = (packages, version = '1.0.0') => ({
    for: ['a.js'],
    dependencies: { a: { range: '^1.0.0', version } },
    packages: { 'a@1.0.0': { integrity }, ...packages },
  });
  const read = (entry, save = (text) => text) => {
    const text = JSON.stringify({ version: 1, entries: [entry] }, null, 2);
    return new WorkspaceLock(makeFolder({ 'toolcrib.lock': save(text) })).entries();
  };

  it('is read with a byte-order mark, CRLF or UTF-16', () => {
    const marked = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    for (const save of [marked, (text) => Buffer.from(marked(text), 'utf16le')])
      assert.deepEqual(read(entryWith(), save), [entryWith()]);
  });

  for (const [what, entry, message] of [
    ['an address', entryWith({ 'a@1.0.0': { integrity, tarball: 'http://x.invalid/a' } }), /unknown field/],
    ['a git source', entryWith({ 'b@git+ssh://x.invalid/b': { integrity } }), /not a package of a registry/],
    ['a folder', entryWith({ 'a@1.0.0': { integrity, dependencies: { b: 'link:../b' } } }), /not among/],
    [
      'a path as a name',
      entryWith({ 'a@1.0.0': { integrity, dependencies: { '../b': 'a@1.0.0' } } }),
      /not valid/,
    ],
    ['no hash', entryWith({ 'a@1.0.0': {} }), /no integrity hash/],
    ['another package', entryWith({ 'b@1.0.0': { integrity } }, 'b@1.0.0'), /does not fit/],
    ['a version out of range', entryWith({ 'a@2.0.0': { integrity } }, '2.0.0'), /does not fit/],
  ])
    it(`is refused with ${what}`, () => assert.throws(() => read(entry), message));
});
