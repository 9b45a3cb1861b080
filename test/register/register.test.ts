import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { serveWorkspaceRegistry } from '../editor/support/registry';
import { makeFolder } from '../support/folders';

const PROJECT = path.resolve(__dirname, '../..');
const PACKAGES = [
  { name: 'shout', version: '1.0.0', files: { 'index.js': 'exports.loud = (text) => text.toUpperCase();' } },
  {
    name: 'wrap',
    version: '1.0.0',
    manifest: { type: 'module', exports: './index.js' },
    files: { 'index.js': 'export default (text) => `[${text}]`;' },
  },
];

const toolWith = (dependencies, top, body) => `${top}
  module.exports = { getMetadata: () => ({}), getDependencies: () => (${JSON.stringify(dependencies)}),
    async execute({ text }) { ${body} } };`;

const FILES = {
  'tools/banner.tool.js': toolWith(
    { shout: '^1.0.0', wrap: '^1.0.0' },
    'const { loud } = require("shout"); const { framed } = require("./frame");',
    'return text ? framed(loud(text)) : require("wrap");',
  ),
  'tools/frame.js': 'exports.framed = async (text) => (await loadModule("wrap"))(text);',
  'tools/lost.tool.js': toolWith({ 'no-such-package': '1.0.0' }, '', 'return importx("no-such-package");'),
  'test/banner.test.js': `const assert = require('node:assert');
    const [banner, lost] = [require('../tools/banner.tool.js'), require('../tools/lost.tool')];
    it('loads both kinds of package', async () => assert.equal(await banner.execute({ text: 'hi' }), '[HI]'));
    it('refuses require of an ES module', () => assert.rejects(banner.execute({}), { code: 'ERR_REQUIRE_ESM' }));
    it('says why an install failed', () => assert.rejects(lost.execute({}), { code: 'INSTALL_FAILED' }));
    it('keeps packages to their script', () => assert.rejects(loadModule('shout'), { code: 'MODULE_NOT_FOUND' }));`,
  'package.json': '{}',
};

describe('toolcrib/register', () => {
  let registry, root;
  before(async () => {
    registry = await serveWorkspaceRegistry(PACKAGES);
    root = makeFolder({ ...FILES, ...registry.files });
    fs.mkdirSync(path.join(root, 'node_modules'));
    fs.symlinkSync(PROJECT, path.join(root, 'node_modules/toolcrib'), 'junction');
  });
  after(() => registry.close());

  async function node(...args) {
    const env = { ...process.env, TOOLCRIB_HOME: makeFolder(), TMPDIR: makeFolder() };
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd: root, env });
    return stdout + stderr;
  }

  it('serves a Jest test', async () => {
    const config = JSON.stringify({ setupFiles: ['toolcrib/register'], watchman: false });
    assert.match(
      await node(require.resolve('jest/bin/jest'), '--config', config),
      /Tests: +4 passed, 4 total/,
    );
  });

  it('serves a Mocha test', async () => {
    assert.match(
      await node(require.resolve('mocha/bin/mocha.js'), '--require', require.resolve('toolcrib/register')),
      /4 passing/,
    );
  });

  it('defines neither test nor expect', async () => {
    const types = await node(
      '-r',
      'toolcrib/register',
      '-p',
      '[typeof test, typeof expect, typeof importModule].join()',
    );
    assert.equal(types.trim(), 'undefined,undefined,function');
  });
});
