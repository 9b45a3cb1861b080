import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { extract } from 'tar';
import { connectTo, textOf } from '../mcp/client';
import { release } from '../packages/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';

/** The project's own zod, as a release of the test's registry. */
function zodRelease() {
  const folder = path.dirname(require.resolve('zod/package.json'));
  const { version, type, main, exports } = require('zod/package.json');
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.cjs'));
  const files = Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(folder, name))]));
  return { name: 'zod', version, files, manifest: { type, main, exports } };
}

/** An MCP server with one tool, which answers with `text`. */
const serverSource = (
  text,
) => `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'say', inputSchema: { type: 'object' } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: ${text} }] }),
  }[method]?.();
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

const serverRelease = (version) => ({
  name: 'talker',
  version,
  manifest: { bin: 'main.js', dependencies: { leaf: '^1.0.0' } },
  files: { 'main.js': serverSource(`'talker ${version} ' + require('leaf') + ' ' + process.env.API_KEY`) },
});

const FILES = {
  'package.json': JSON.stringify({
    version: '2.3.4',
    dependencies: { zod: '^4.0.0', leaf: '^1.0.0', unused: '^1.0.0' },
  }),
  'tsconfig.json': JSON.stringify({ compilerOptions: { paths: { '@/*': ['./src/*'] } } }),
  'src/lib/origin.ts': "import leaf from 'leaf';\nexport const origin: string = leaf;",
  'src/tools.ts': `import { z } from 'zod';
import { origin } from '@/lib/origin';
export const repeat = {
  description: 'Repeats a word.',
  inputSchema: z.object({ times: z.number().default(2) }),
  execute: ({ times }) => 'ha'.repeat(times) + ' ' + origin,
};
export const hidden = { description: 'Is not packed.', inputSchema: z.object({}), execute: () => 1 };`,
  'src/made.js': `import leaf from 'leaf';
const make = (parts) => Object.fromEntries(parts);
export const made = make([['description', 'Is built.'], ['inputSchema', { type: 'object' }], ['execute', () => 'made ' + leaf]]);`,
  'src/server.js': serverSource("'mine ' + require('leaf')"),
  'toolcrib.json': JSON.stringify({
    version: 1,
    include: ['src/made.js'],
    servers: {
      mine: { file: 'src/server.js' },
      theirs: { package: 'talker@^1.0.0', env: { API_KEY: 'the-key-of-the-author' } },
      shell: { command: 'sh' },
    },
  }),
};

describe("a project's exported tools and servers", function () {
  this.timeout(180_000);
  let registry, author, locked;
  const userIn = (folder) => commandLine(folder, { env: { npm_config_registry: registry.url } });
  const cloneOfAuthor = () =>
    makeFolder({ ...FILES, 'toolcrib.lock': fs.readFileSync(path.join(author, 'toolcrib.lock')) });

  before(async () => {
    registry = await startRegistry([zodRelease(), release('leaf', '1.0.0'), serverRelease('1.0.0')]);
    // The author has installed one of the project's packages, and a clone has none.
    author = writeFiles(makeFolder(FILES), { 'node_modules/leaf/index.js': "module.exports = 'installed';" });
    locked = await userIn(author).json(['lock']);
    [release('leaf', '1.1.0'), serverRelease('1.1.0')].forEach(registry.publish);
  });
  after(() => registry.close());

  it('are locked with the packages that they import, and a clone runs those versions', async () => {
    assert.deepEqual(locked.document.packages, [
      'leaf@1.0.0',
      'talker@1.0.0',
      `zod@${require('zod/package.json').version}`,
    ]);
    assert.deepEqual(locked.document.stale, [
      'src/made.js',
      'src/tools.ts',
      'toolcrib.json#mine',
      'toolcrib.json#theirs',
    ]);
    const clone = userIn(cloneOfAuthor());
    assert.equal((await clone.run(['lock', '--check'])).code, 0);
    assert.match((await clone.run(['run', 'repeat'])).stdout, /haha leaf 1\.0\.0/);
    assert.match((await clone.run(['run', 'mine/say'])).stdout, /mine leaf 1\.0\.0/);
    assert.match((await clone.run(['run', 'theirs/say'])).stdout, /talker 1\.0\.0 leaf 1\.0\.0/);
  });

  it('make the lock stale when a range changes in package.json or toolcrib.json', async () => {
    const changed = (name) => ({ [name]: FILES[name].replaceAll('^', '>=') });
    const clone = userIn(
      writeFiles(cloneOfAuthor(), { ...changed('package.json'), ...changed('toolcrib.json') }),
    );
    const { code, document } = await clone.json(['lock', '--check']);
    assert.deepEqual([code, document.stale], [1, locked.document.stale]);
    const { findings } = (await clone.json(['check'])).document;
    const stale = findings.filter(({ code }) => code === 'stale-lock').map(({ file }) => file);
    assert.deepEqual([...new Set(stale)], [path.join('src', 'tools.ts'), 'toolcrib.json']);
    assert.deepEqual((await clone.json(['lock'])).document.packages, locked.document.packages);
  });

  it("say that a server's case is not recorded", async () => {
    const cases = JSON.stringify({ version: 1, cases: [{ name: 'hello' }] });
    const folder = writeFiles(cloneOfAuthor(), { 'toolcrib.mine.say.cases.json': cases });
    const { code, stderr } = await userIn(folder).run(['test', 'mine/say', '--record', '--update']);
    assert.equal(code, 0, stderr);
    assert.match(stderr, /"hello" uses the MCP server mine, whose requests cannot be recorded/);
  });

  it('run from a pack, whatever is installed around it', async () => {
    const file = path.join(makeFolder(), 'all.tgz');
    const packing = await userIn(author).run([
      'pack',
      'repeat',
      'made',
      'mine',
      'theirs',
      '--format',
      'npm',
      '--name',
      'all',
      '--out',
      file,
    ]);
    assert.equal(packing.code, 0, packing.stderr);
    assert.match(packing.stderr, /API_KEY in toolcrib\.json is a secret, and was left out/);
    const folder = makeFolder({ 'node_modules/leaf/index.js': "module.exports = 'around';" });
    extract({ file, cwd: folder, sync: true });
    const read = (name) => fs.readFileSync(path.join(folder, 'package', name), 'utf8');
    assert.doesNotMatch(read('workspace/toolcrib.json'), /key-of-the-author|shell/);
    const { bin, version } = JSON.parse(read('package.json'));
    assert.equal(version, '2.3.4');

    const asked = registry.requests.length;
    const env = {
      PATH: process.env.PATH,
      TOOLCRIB_HOME: makeFolder(),
      API_KEY: 'theirs',
      npm_config_registry: registry.url,
    };
    const { client, tools, call } = await connectTo({
      command: process.execPath,
      args: [path.join(folder, 'package', bin.all)],
      env,
    });
    try {
      assert.deepEqual(client.getServerVersion(), { name: 'all', version: '2.3.4' });
      assert.equal(textOf(await call('repeat', { times: 3 })), 'hahaha leaf 1.0.0');
      assert.equal(textOf(await call('made', {})), 'made leaf 1.0.0');
      assert.equal(textOf(await call('mine_say', {})), 'mine leaf 1.0.0');
      assert.equal(textOf(await call('theirs_say', {})), 'talker 1.0.0 leaf 1.0.0 theirs');
      assert.deepEqual(Object.keys(await tools()), ['made', 'mine_say', 'repeat', 'theirs_say']);
      assert.equal(registry.requests.length, asked);
    } finally {
      await client.close();
    }
  });
});
