import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openWorkspace } from '../../src/frontends/library';
import { makeFolder, writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';
import { assertFails, eidos, valueOf } from './setup';

const json = JSON.stringify;
const says = (value) => `export const value: string = ${json(value)};`;
const cjs = (value) => `exports.value = ${json(value)};`;
/** A tool that returns the `value` of each module. */
const importing = (...specifiers) =>
  eidos(
    `${specifiers.map((specifier, at) => `import { value as v${at} } from '${specifier}';`).join('\n')}
    export function main() { return [${specifiers.map((_, at) => `v${at}`)}]; }`,
  );
const release = (name, version, code = cjs(`${name} ${version}`), manifest = {}) => ({
  name,
  version,
  files: { 'index.js': code },
  manifest,
});

describe("a project's modules", () => {
  let registry, savedRegistry, top, home, crib;
  before(async () => {
    registry = await startRegistry([
      release('base', '1.0.0'),
      release('base', '2.0.0'),
      release('other', '1.0.0'),
      release('plugin', '1.0.0', "exports.value = 'on ' + require('base').value;", {
        peerDependencies: { base: '*' },
      }),
    ]);
    savedRegistry = process.env.npm_config_registry;
    process.env.npm_config_registry = registry.url;
  });
  after(() => {
    if (savedRegistry === undefined) delete process.env.npm_config_registry;
    else process.env.npm_config_registry = savedRegistry;
    return registry.close();
  });
  afterEach(() => crib.close());

  /** `links` are paths to their targets, and the workspace is the folder `inner`. */
  async function open(files, { inner = '.', links = {} } = {}) {
    [top, home] = [makeFolder(files), makeFolder()];
    for (const [link, target] of Object.entries(links)) {
      fs.mkdirSync(path.dirname(path.join(top, link)), { recursive: true });
      fs.symlinkSync(path.relative(path.dirname(link), target), path.join(top, link), 'dir');
    }
    registry.requests.length = 0;
    crib = await openWorkspace(path.join(top, inner), { home });
  }
  const values = async (target, options) => valueOf(await crib.run(target, {}, options));

  it('follows paths through extends, imports and .js for .ts, and notices a changed config', async () => {
    const base = (folder) => `\uFEFF{ // shared\r\n"compilerOptions": { "baseUrl": "..", "paths": {
      "@/*": ["gone/*", "${folder}/*"], "@/deep/*": ["\${configDir}/deeper/*"], "exact": ["src/b.tsx"], } } }`;
    await open({
      'tool.ts': importing(
        '@/a.js',
        '@/deep/a',
        'exact',
        'src/a',
        '#own/c',
        '#dep',
        './src/b.js',
        'server-only',
      ),
      'tsconfig.json': json({ extends: ['not-installed/tsconfig', './config/base', './tsconfig.json'] }),
      'config/base.json': base('src'),
      'package.json': json({ imports: { '#own/*': { node: './dist/*.js' }, '#dep': 'dep' } }),
      'node_modules/dep/index.js': cjs('dep'),
      'src/a.ts': says('a'),
      'src/b.tsx': says('b'),
      'src/c.ts': says('c'),
      'deeper/a.ts': says('deeper'),
      'later/a.ts': says('later'),
    });
    assert.deepEqual(await values('tool.ts'), ['a', 'deeper', 'b', 'a', 'c', 'dep', 'b', null]);
    assert.deepEqual(
      (await crib.check(['tool.ts'])).filter(({ code }) => /dependency/.test(code)),
      [],
    );
    writeFiles(top, { 'config/base.json': base('later') });
    assert.equal((await values('tool.ts'))[0], 'later');
  });

  it('loads a linked package in TypeScript, each file with the packages above it', async () => {
    await open(
      {
        'app/tool.ts': importing('@mine/lib', 'dep'),
        'lib/package.json': json({ name: '@mine/lib', exports: { '.': './src/main.ts' } }),
        'lib/src/main.ts': "export { value } from 'dep';",
        'node_modules/.pnpm/dep@1/node_modules/dep/index.js': cjs('one'),
        'node_modules/.pnpm/dep@2/node_modules/dep/index.js': cjs('two'),
      },
      {
        links: {
          'app/node_modules/@mine/lib': 'lib',
          'app/node_modules/dep': 'node_modules/.pnpm/dep@1/node_modules/dep',
          'lib/node_modules/dep': 'node_modules/.pnpm/dep@2/node_modules/dep',
        },
      },
    );
    assert.deepEqual(await values('app/tool.ts'), ['two', 'one']);
  });

  it('reads the packages above the workspace, and nothing else there', async () => {
    const touching = (call) =>
      eidos(`import fs from 'fs'; import 'hoisted'; export const main = () => fs.${call};`);
    await open(
      {
        'apps/a/tool.ts': importing('hoisted', 'stored'),
        'apps/a/write.ts': touching("writeFileSync('../../node_modules/hoisted/index.js', '')"),
        'apps/a/through.ts': touching("readFileSync('../../node_modules/sneaky/key.txt', 'utf8')"),
        'private/key.txt': 'key',
        'node_modules/hoisted/index.js': cjs('hoisted'),
        'node_modules/.pnpm/stored@1/node_modules/stored/index.js': cjs('stored'),
      },
      {
        inner: 'apps/a',
        links: {
          'apps/a/node_modules/stored': 'node_modules/.pnpm/stored@1/node_modules/stored',
          'node_modules/sneaky': 'private',
        },
      },
    );
    assert.deepEqual(await values('tool.ts'), ['hoisted', 'stored']);
    for (const file of ['write.ts', 'through.ts'])
      assertFails(await crib.run(file), { code: 'PERMISSION_DENIED' });
  });

  it('needs a read grant for whatever else lies outside the workspace', async () => {
    await open(
      {
        'app/aliased.ts': importing('@common/a'),
        'app/linked.ts': importing('lib'),
        'app/stored.ts': importing('far'),
        'app/tsconfig.json': json({ compilerOptions: { paths: { '@common/*': ['../common/*'] } } }),
        'common/a.ts': "export { value } from './b';",
        'common/b.ts': says('common'),
        'lib/package.json': json({ main: 'src/index.ts', dependencies: { other: '1' } }),
        'lib/src/index.ts': "export { value } from 'other';",
        'elsewhere/node_modules/far/index.js': cjs('far'),
      },
      {
        inner: 'app',
        links: { 'app/node_modules/lib': 'lib', 'app/node_modules/far': 'elsewhere/node_modules/far' },
      },
    );
    for (const [file, folder, value] of [
      ['aliased.ts', 'common', 'common'],
      ['linked.ts', 'lib', 'other 1.0.0'],
      ['stored.ts', 'elsewhere/node_modules', 'far'],
    ]) {
      const target = path.join(top, folder);
      const refused = await crib.run(file);
      assertFails(refused, { code: 'PERMISSION_DENIED' });
      assert.deepEqual(refused.denied, [{ permission: 'read', target }]);
      assert.deepEqual(await values(file, { allow: { read: [target] } }), [value]);
      assertFails(await crib.run(file), { code: 'PERMISSION_DENIED' });
    }
  });

  it("installs only what a clone's tools import, at its ranges, once for all of them", async () => {
    await open({
      'package.json': json({
        dependencies: { plugin: '^1', base: '^1', unused: '^1' },
        devDependencies: { other: '1' },
      }),
      'src/a.ts': importing('plugin'),
      'src/b.ts': importing('other'),
    });
    assert.deepEqual(await values('src/a.ts'), ['on base 1.0.0']);
    assert.deepEqual(await values('src/b.ts'), ['other 1.0.0']);
    assert.ok(!registry.requests.some((request) => request.path.includes('unused')));
    await crib.close();
    registry.requests.length = 0;
    crib = await openWorkspace(top, { home });
    assert.deepEqual(
      [await values('src/a.ts'), await values('src/b.ts')],
      [['on base 1.0.0'], ['other 1.0.0']],
    );
    assert.deepEqual(registry.requests, []);
    assert.deepEqual(fs.readdirSync(top).sort(), ['package.json', 'src']);
    writeFiles(top, { 'package.json': json({ dependencies: { plugin: '^1', base: '^2' } }) });
    assert.deepEqual(await values('src/a.ts'), ['on base 2.0.0']);
  });

  it('finds the unbuilt packages and the catalog of a monorepo that is not installed', async () => {
    const dependencies = { '@mine/lib': 'workspace:*', near: 'file:../../near', base: 'catalog:' };
    await open({
      'pnpm-workspace.yaml': "packages:\n  - 'apps/*'\n  - packages/**\ncatalog:\n  base: ^1.0.0\n",
      'apps/a/package.json': json({ dependencies }),
      'apps/a/tool.ts': importing('@mine/lib', '@mine/lib/extra', 'near', 'base'),
      'packages/x/lib/package.json': json({
        name: '@mine/lib',
        exports: { '.': { types: './dist/index.d.ts', import: './dist/index.mjs' }, './*': './dist/*.js' },
      }),
      'packages/x/lib/src/index.ts': says('lib'),
      'packages/x/lib/src/extra.ts': says('extra'),
      'near/index.js': cjs('near'),
    });
    assert.deepEqual(await values('apps/a/tool.ts'), ['lib', 'extra', 'near', 'base 1.0.0']);
  });

  it('never sends anyone to the registry for a local folder', async () => {
    const faults = {
      '@lib/gone': /no JavaScript, TypeScript or JSON file at .*gone/,
      '~/utils': /no tsconfig\.json says where it leads/,
      '#nothing': /no package\.json has it under "imports"/,
      'utils/text': /Import '\.\/utils\/text\.ts'/,
      lost: /"workspace:\*", and that folder is missing/,
      empty: /the package in .*empty has no file for it/,
    };
    await open({
      'package.json': json({ workspaces: ['empty'], dependencies: { lost: 'workspace:*', empty: '*' } }),
      'empty/package.json': json({ name: 'empty' }),
      'tsconfig.json': json({ compilerOptions: { paths: { '@lib/*': ['./lib/*'] } } }),
      'utils/text.ts': says('text'),
    });
    for (const [specifier, expected] of Object.entries(faults)) {
      writeFiles(top, { 'tool.ts': importing(specifier) });
      const { code, message, hint } = (await crib.run('tool.ts')).error;
      assert.equal(code, 'INVALID_SCRIPT');
      assert.match(`${message} ${hint}`, expected);
      assert.doesNotMatch(hint, /declare|install/i);
      assert.deepEqual(
        (await crib.check(['tool.ts'])).filter((found) => /dependency/.test(found.code)),
        [],
      );
    }
    assert.deepEqual(registry.requests, []);
  });
});
