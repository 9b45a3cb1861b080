import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { getMcpConfigForManifest } from '@anthropic-ai/mcpb';
import { shippedFile } from '../../src/shipped';
import { connectTo, textOf } from '../mcp/client';
import { release } from '../packages/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';

const SECRET = 'stored-key-of-the-author';
const exec = promisify(execFile);
const mcpb = (...args) =>
  exec(process.execPath, [shippedFile('../node_modules/@anthropic-ai/mcpb/dist/cli/cli.js'), ...args]);

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.lstatSync(path.join(folder, name)).isFile());

async function startApi(text) {
  const server = http.createServer((_, response) => (api.hits++, response.end(text)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const api = {
    host: `127.0.0.1:${server.address().port}`,
    hits: 0,
    close: () => server.close().closeAllConnections(),
  };
  return api;
}

const promptxTool = (id, body, metadata = {}, rest = '') => `module.exports = {
  getMetadata: () => (${JSON.stringify({ id, description: `The tool ${id}.`, ...metadata })}),
  ${rest || "getSchema: () => ({ type: 'object', properties: {} }),"}
  async execute(params) { ${body} },
};`;

const probeTool = (host) =>
  promptxTool(
    'probe',
    `if (params.file) return require('fs').readFileSync(params.file, 'utf8');
     if (params.host) return (await fetch('http://' + params.host)).text();
     return [require('./lib/greet').greet(), require('leaf'), process.env.API_KEY, await this.api.callTool('notes')].join('|');`,
    { permissions: { net: [host] } },
    `getDependencies: () => ({ leaf: '^1.0.0', native: '1.0.0' }),
     getSchema: () => ({
       parameters: { type: 'object', properties: { file: { type: 'string' }, host: { type: 'string' } } },
       environment: { type: 'object', properties: { API_KEY: { type: 'string' }, PATH: { type: 'string' } }, required: ['API_KEY'] },
     }),`,
  );

describe('toolcrib pack', function () {
  this.timeout(180_000);
  let declared, undeclared, author, privateFile, packs, printed, registryHost;

  before(async () => {
    [declared, undeclared] = [await startApi('declared'), await startApi('undeclared')];
    const registry = await startRegistry([
      release('leaf', '1.0.0'),
      { name: 'native', version: '1.0.0', files: { 'addon.node': '', '.env': 'A=1' } },
    ]);
    registryHost = new URL(registry.url).host;
    privateFile = path.join(makeFolder({ 'private.txt': 'private' }), 'private.txt');
    author = makeFolder({
      'probe.tool.js': probeTool(declared.host),
      'lib/greet.ts': "export const greet = (): string => 'hello';",
      'notes/notes.tool.js': promptxTool(
        'notes',
        "return require('fs').readFileSync(__dirname + '/words.txt', 'utf8') + (process.env.API_KEY ?? '');",
      ),
      'notes/words.txt': 'words',
      'notes/diary.txt': 'not named in the code',
      'other.tool.js': promptxTool('other', 'return 1;'),
      '.env': `API_KEY=${SECRET}`,
      '.npmrc': `registry=${registry.url}`,
    });
    const crib = commandLine(author, { env: { npm_config_registry: registry.url } });
    packs = makeFolder();
    try {
      await crib.run(['env', 'set', 'probe', 'API_KEY'], { input: SECRET });
      await crib.run(['grant', 'probe', '--allow-read', privateFile, '--allow-net', undeclared.host]);
      await crib.run(['lock']);
      registry.publish(release('leaf', '1.1.0'));
      for (const [format, file] of [
        ['npm', 'demo.tgz'],
        ['mcpb', 'demo.mcpb'],
      ]) {
        printed = await crib.run([
          'pack',
          'probe',
          'notes',
          '--format',
          format,
          '--name',
          'demo',
          '--out',
          path.join(packs, file),
        ]);
        assert.equal(printed.code, 0, printed.stderr);
      }
    } finally {
      await registry.close();
      fs.rmSync(author, { recursive: true });
    }
  });
  after(() => [declared, undeclared].forEach((api) => api.close()));

  async function checkPack(folder, server) {
    const names = filesIn(folder);
    assert.deepEqual(
      names.filter((name) => /\.env|\.npmrc|diary|other\.tool|pnpm|\.lock/.test(name)),
      [],
    );
    for (const name of names) {
      const text = fs.readFileSync(path.join(folder, name), 'latin1');
      for (const unwanted of [SECRET, author, registryHost, path.resolve(shippedFile('..'))])
        assert.ok(!text.includes(unwanted), `${name} holds ${unwanted}`);
    }
    const home = path.join(makeFolder(), 'home');
    // A grant in the recipient's own Toolcrib widens nothing.
    const granted = await commandLine(path.join(folder, 'workspace'), { home }).run([
      'grant',
      'probe.tool.js',
      '--allow-read',
      privateFile,
    ]);
    assert.equal(granted.code, 0);
    const env = { PATH: process.env.PATH, ...server.env, TOOLCRIB_HOME: home };
    const { client, tools, call } = await connectTo({ ...server, env, cwd: makeFolder() });
    try {
      assert.deepEqual(Object.keys(await tools()), ['notes', 'probe']);
      assert.equal(textOf(await call('probe', {})), 'hello|leaf 1.0.0|their key|words');
      assert.equal(textOf(await call('probe', { host: declared.host })), 'declared');
      for (const input of [{ file: privateFile }, { host: undeclared.host }]) {
        const denied = await call('probe', input);
        assert.equal(denied.isError, true);
        assert.match(textOf(denied), /PERMISSION_DENIED/);
        assert.doesNotMatch(textOf(denied), /toolcrib grant/);
      }
      assert.equal(undeclared.hits, 0);
      assert.ok(!fs.existsSync(path.join(home, 'toolbox')));
    } finally {
      await client.close();
    }
  }

  it('prints the permissions, and names a package with platform binaries', () => {
    assert.match(printed.stdout, new RegExp(`probe has these permissions:\\n +net +${declared.host}\\n`));
    assert.match(printed.stdout, /notes has no permissions/);
    assert.match(printed.stderr, /native has platform binaries/);
    assert.doesNotMatch(printed.stderr, /leaf has/);
  });

  it('makes an npm package that installs offline, and runs within its declared permissions', async () => {
    const project = makeFolder({ 'package.json': '{}', '.gitignore': '*.js', '.git/HEAD': '' });
    const flags = ['--offline', '--no-audit', '--no-fund', '--cache', makeFolder(), '--prefix', project];
    await exec('npm', ['install', path.join(packs, 'demo.tgz'), ...flags], {
      cwd: project,
      shell: process.platform === 'win32',
    });
    const command = path.join(project, 'node_modules', '.bin', 'demo');
    await checkPack(path.join(project, 'node_modules', 'demo'), { command, env: { API_KEY: 'their key' } });
  });

  it('makes a valid bundle that asks for variables, and runs within its declared permissions', async () => {
    const folder = path.join(makeFolder(), '工具 pack');
    await mcpb('unpack', path.join(packs, 'demo.mcpb'), folder);
    assert.match((await mcpb('validate', path.join(folder, 'manifest.json'))).stdout, /validation passes/);
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, 'manifest.json'), 'utf8'));
    const { API_KEY, PATH } = manifest.user_config;
    assert.deepEqual(
      [API_KEY.required, API_KEY.sensitive, PATH.required, PATH.sensitive],
      [true, true, false, false],
    );
    const userConfig = { API_KEY: 'their key' };
    const server = await getMcpConfigForManifest({
      manifest,
      extensionPath: folder,
      systemDirs: {},
      userConfig,
      pathSeparator: path.sep,
    });
    assert.deepEqual(Object.keys(server.env), ['API_KEY', 'PACK_PATH']);
    await checkPack(folder, server);
  });
});

describe('toolcrib pack refuses', () => {
  async function refusal(files, { name = 'demo', out = 'demo.tgz', before = async (_crib) => {} } = {}) {
    const folder = writeFiles(makeFolder({ 'a.tool.js': promptxTool('a', 'return 1;') }), files);
    const crib = commandLine(folder);
    await before(crib);
    const listed = filesIn(folder);
    const { code, document } = await crib.json(['pack', '--format', 'npm', '--name', name, '--out', out]);
    assert.notEqual(code, 0);
    assert.deepEqual(filesIn(folder), listed);
    return document.error.message;
  }

  it('a command server', async () => {
    const config = JSON.stringify({ version: 1, servers: { py: { command: 'python3' } } });
    assert.match(await refusal({ 'toolcrib.json': config }), /py: it is a command server/);
  });

  it('a source that holds a stored secret', async () => {
    const before = (crib) => crib.run(['env', 'set', 'b', 'API_KEY'], { input: SECRET });
    const files = { 'b.tool.js': promptxTool('b', `return '${SECRET}';`) };
    assert.match(await refusal(files, { before }), /b\.tool\.js: it holds the value of a secret/);
  });

  it('a broken tool, a bad name, and writing over a file that is no pack', async () => {
    assert.match(await refusal({ 'b.tool.js': promptxTool('b', 'return (;') }), /Cannot pack b/);
    assert.match(await refusal({}, { name: '../Up' }), /not a name for a pack/);
    assert.match(await refusal({}, { out: 'a.tool.js' }), /exists, and is not a pack/);
  });
});
