import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { version } from '../../package.json';
import { NO_GRANTS } from '../../src/model/grants';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { promptxTool } from './tools';

describe('toolcrib', () => {
  let root, cli;

  beforeEach(() => {
    root = makeFolder({
      'notes/a.txt': 'a note',
      'reads.tool.js': promptxTool('reads', "return require('fs').readFileSync('notes/a.txt', 'utf8');", {
        metadata: { permissions: { read: ['notes'] } },
      }),
      'secret.tool.js': promptxTool('secret', 'return [...process.env.API_TOKEN].join("|");', {
        schema: {
          environment: {
            type: 'object',
            properties: { API_TOKEN: { type: 'string' } },
            required: ['API_TOKEN'],
          },
        },
      }),
    });
    cli = commandLine(root);
  });

  it('lists scripts, with global flags before or after the command', async () => {
    const extra = makeFolder({ 'more.tool.js': promptxTool('more', '') });
    const before = await cli.run(['--json', '--workspace', root, '--tools', extra, 'list'], { cwd: extra });
    const { document } = await cli.json(['list', '--workspace', root, '--tools', extra], { cwd: extra });
    assert.deepEqual(JSON.parse(before.stdout), document);
    assert.deepEqual(
      document.scripts.map(({ name }) => name),
      ['more', 'reads', 'secret'],
    );
    assert.deepEqual(document.scripts[1], {
      name: 'reads',
      kind: 'tool',
      format: 'promptx',
      file: 'reads.tool.js',
      description: 'About reads',
    });
    assert.match((await cli.run(['list'])).stdout, /^reads +tool +reads\.tool\.js +About reads$/m);
  });

  it('refuses a workspace that is not there', async () => {
    const { code, document } = await cli.json(['list', '--workspace', 'absent']);
    assert.deepEqual([code, document.error.code], [1, 'NOT_FOUND']);
  });

  for (const [args, cause] of [
    [[], /Name a command/],
    [['lits'], /Did you mean list/],
    [['run'], /target/],
    [['run', 'reads', 'extra'], /Too many/],
    [['run', 'reads', '--nonsense'], /--nonsense/],
    [['run', 'reads', '--timeout', 'soon'], /seconds/],
    [['run', 'reads', '--params', '{}', '--params-file', 'f'], /cannot be used with/],
    [['grant', 'reads', '--allow-write', ''], /--allow-write/],
    [['env', 'set', 'secret'], /name of a variable/],
    [['env', 'set', 'secret', 'API_TOKEN'], /standard input/],
  ]) {
    it(`exits 2 for \`${args.join(' ')}\`, with one JSON document if asked`, async () => {
      const [plain, { code, document }] = await Promise.all([cli.run(args), cli.json(args)]);
      assert.deepEqual([plain.code, plain.stdout, code, document.ok], [2, '', 2, false]);
      assert.match(plain.stderr, cause);
      assert.match(document.error.message, cause);
    });
  }

  it('prints help and its version without making a home', async () => {
    assert.match((await cli.run(['run', '--help'])).stdout, /--params-file[^]*--workspace/);
    assert.match((await cli.json(['--help'])).document.help, /doctor/);
    assert.deepEqual(await cli.run(['--version']), { code: 0, stdout: `${version}\n`, stderr: '' });
    assert.equal(fs.existsSync(cli.home), false);
  });

  it('grants, shows and revokes', async () => {
    const read = [path.join(root, 'notes')];
    const limits = { timeoutMs: 5000, memoryMiB: 512 };
    const granted = await cli.json([
      'grant',
      'reads',
      '--declared',
      '--allow-run',
      '--timeout',
      '5',
      '--memory',
      '512',
    ]);
    assert.deepEqual(granted.document, { ...NO_GRANTS, read, run: true, ...limits });
    assert.equal((await cli.run(['run', 'reads'])).stdout, 'a note\n');
    assert.deepEqual((await cli.json(['revoke', 'reads', '--allow-run'])).document, {
      ...NO_GRANTS,
      read,
      ...limits,
    });
    assert.match((await cli.run(['grant', 'reads'])).stdout, /read +.*notes\n +timeout +5 s/);
    assert.deepEqual((await cli.json(['revoke', 'reads'])).document, NO_GRANTS);
    assert.equal((await cli.json(['run', 'reads'])).document.error.code, 'PERMISSION_DENIED');
  });

  it('sets a variable from standard input, masks it and unsets it', async () => {
    const set = await cli.run(['env', 'set', 'secret', 'API_TOKEN'], { input: 'wxyz\r\n' });
    assert.equal((await cli.json(['run', 'secret'])).document.value, 'w|x|y|z');
    const listed = await cli.json(['env', 'list', 'secret']);
    assert.deepEqual(
      listed.document.variables.map(({ name, source }) => [name, source]),
      [['API_TOKEN', 'stored']],
    );
    assert.doesNotMatch(set.stdout + listed.stdout, /wxyz/);
    assert.match((await cli.run(['env', 'unset', 'secret', 'API_TOKEN'])).stdout, /required, not set/);
    assert.equal((await cli.json(['run', 'secret'])).document.error.code, 'MISSING_ENV_VAR');
  });

  it('reports the sandbox level, and how to raise it', async () => {
    const env = { TOOLCRIB_SANDBOX: 'process' };
    const { document } = await cli.json(['doctor'], { env });
    assert.deepEqual([document.sandbox, document.home], ['process', cli.home]);
    assert.match((await cli.run(['doctor'], { env })).stdout, /not a determined script[^]*TOOLCRIB_SANDBOX/);
  });
});
