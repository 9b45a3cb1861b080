import assert from 'node:assert/strict';
import fs from 'node:fs';
import { startRegistry } from '../support/registry';
import { atEachLevel, startServer, toolWith, valueOf } from '../support/sandbox';

const ADDON = `#include <node_api.h>
NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }`;
const DOWNLOAD = `import sys, urllib.request as r; open('made.js', 'w').write('module.exports = "%s"' % r.urlopen(sys.argv[1]).read().decode())`;

atEachLevel('A package with an install script', (level, open) => {
  let registry;
  let server;
  before(async () => {
    server = await startServer();
    const release = (name, files, postinstall) => ({
      name,
      version: '1.0.0',
      files,
      manifest: { scripts: { postinstall } },
    });
    const made = { 'index.js': `module.exports = require('./made.js');` };
    registry = await startRegistry([
      release(
        'generated',
        { ...made, 'make.js': `require('fs').writeFileSync('made.js', 'module.exports = "made"');` },
        'node make.js',
      ),
      release('downloaded', { ...made, 'get.py': DOWNLOAD }, `python3 get.py ${server.url}`),
      release('compiled', {
        'index.js': `module.exports = require('./build/Release/a.node');`,
        'a.c': ADDON,
        'binding.gyp': `{ "targets": [{ "target_name": "a", "sources": ["a.c"] }] }`,
      }),
    ]);
  });
  after(() => registry.close());
  const using = (name) =>
    open({
      '.npmrc': `registry=${registry.url}`,
      't.tool.js': toolWith(`return require('${name}');`, `getDependencies: () => ['${name}'],`),
    });

  it(
    level === 'os' ? 'works once its build is granted' : 'is not built, and the error says why',
    async () => {
      const workspace = using('generated');
      assert.match((await workspace.run('t')).error.hint, /toolcrib grant t --allow-build generated/);
      await workspace.grant('t', { build: ['generated'] });
      const outcome = await workspace.run('t');
      if (level === 'os') assert.equal(valueOf(outcome), 'made');
      else assert.match(outcome.error.message, /nothing would confine/);
    },
  );

  if (level !== 'os') return;

  it("downloads only from the script's granted hosts", async () => {
    const workspace = using('downloaded');
    await workspace.grant('t', { build: ['downloaded'] });
    const { error } = await workspace.run('t');
    assert.deepEqual([error.code, server.connections], ['INSTALL_FAILED', 0]);
    await workspace.grant('t', { net: [`127.0.0.1:${server.port}`] });
    assert.equal(valueOf(await workspace.run('t')), 'reached');
  });

  it('compiles a native addon, and again where it was built for another runtime', async () => {
    const workspace = using('compiled');
    const run = () => workspace.run('t', {}, { allow: { build: ['compiled'] } });
    assert.equal(valueOf(await run()), 42);

    const file = `${workspace.store.stateFolderOf(`${workspace.root}/t.tool.js`)}/packages.json`;
    const text = fs.readFileSync(file, 'utf8');
    const built = JSON.parse(text).data.current;
    fs.writeFileSync(file, text.replace(built.abi, 'of an editor'));
    assert.equal(valueOf(await run()), 42);
    const { id, abi } = JSON.parse(fs.readFileSync(file, 'utf8')).data.current;
    assert.deepEqual([id === built.id, abi], [false, built.abi]);
  });

  it('is pruned once its script is gone and no child uses it', async () => {
    const workspace = using('generated');
    await workspace.run('t');
    const other = open({}, { home: workspace.store.home }).installer;
    assert.deepEqual(await other.prune({ all: true }), []);
    await workspace.close();
    assert.deepEqual(await other.prune({ all: false }), []);
    fs.rmSync(`${workspace.root}/t.tool.js`);
    assert.equal((await other.prune({ all: false })).length, 1);
    assert.deepEqual(fs.readdirSync(`${workspace.store.home}/toolbox`), []);
  });
});
