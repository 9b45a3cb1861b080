import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle } from '../../esbuild';
import { writeDist } from '../../scripts/build/dist';
import { shippedFile } from '../../src/shipped';
import { makeFolder } from '../support/folders';

const filesIn = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .map((name) => name.replaceAll(path.sep, '/'))
    .sort();

describe('the build', function () {
  this.timeout(120_000);

  it('makes at most 40 bundles', () => {
    const bundles = filesIn(shippedFile()).filter((name) => /\.[cm]?js$/.test(name));
    assert.ok(bundles.includes('extension.js'));
    assert.ok(bundles.length <= 40, bundles.join(', '));
  });

  it('gives the debugger the code that ships, with source maps', async () => {
    const { outputs } = await bundle({ sourcemap: true });
    assert.ok(outputs.has(shippedFile('extension-main.js.map')));
    for (const [file, contents] of outputs) {
      if (!file.endsWith('.js')) continue;
      const code = Buffer.from(contents)
        .toString()
        .replace(/\/\/# sourceMappingURL=\S+\n$/, '');
      assert.ok(code === fs.readFileSync(file, 'utf8'), `${file} differs`);
    }
  });

  it('removes what an earlier build left, except the declarations that packing wrote', () => {
    const dist = makeFolder({
      'cli.js': 'old',
      'cli.js.map': '',
      'rules/gone.md': '',
      'types/index.d.ts': '',
    });
    writeDist([['cli.js', 'new']], dist);
    assert.deepEqual(filesIn(dist), ['cli.js', 'types/index.d.ts']);
    assert.equal(fs.readFileSync(path.join(dist, 'cli.js'), 'utf8'), 'new');
  });

  it('gives `import` each export that `require` gets', async () => {
    const imported = await import(pathToFileURL(shippedFile('index.mjs')).href);
    const required = require(shippedFile('index.js'));
    assert.ok(required.openWorkspace);
    for (const name of Object.keys(required)) assert.equal(imported[name], required[name], name);
  });
});
