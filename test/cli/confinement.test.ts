import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { promptxTool } from './tools';

const READS = promptxTool('reads', "return require('fs').readFileSync('note.txt', 'utf8');");

describe('a command that was run before', () => {
  let root, cli, tmp;
  beforeEach(() => {
    root = makeFolder({ 'reads.tool.js': READS, 'note.txt': 'first' });
    tmp = makeFolder();
    cli = commandLine(root, { env: { TMPDIR: tmp } });
  });
  afterEach(() => assert.deepEqual(fs.readdirSync(tmp), []));

  async function read(...flags) {
    const { document } = await cli.json(['run', 'reads', ...flags]);
    return document.value ?? document.error.code;
  }

  it('has the grants of now, not those of last time', async () => {
    assert.equal(await read('--allow-read', 'note.txt'), 'first');
    fs.writeFileSync(path.join(root, 'draft'), 'second');
    fs.renameSync(path.join(root, 'draft'), path.join(root, 'note.txt'));
    assert.equal(await read('--allow-read', 'note.txt'), 'second');
    assert.equal(await read(), 'PERMISSION_DENIED');
  });

  it('leaves nothing behind when it does not come to a call', async () => {
    await read();
    assert.equal(await read('--params', '{'), 'INVALID_PARAMS');
  });
});

describe('a bubblewrap that is installed and does not work', () => {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });

  it('gives level process, unless level os was asked for', async () => {
    const bin = makeFolder({ bwrap: '#!/bin/sh\necho "bwrap: no namespaces here" >&2; exit 1' });
    fs.chmodSync(path.join(bin, 'bwrap'), 0o755);
    const cli = commandLine(makeFolder({ 'one.tool.js': promptxTool('one', 'return 1;') }));
    const run = async (TOOLCRIB_SANDBOX) =>
      (await cli.json(['run', 'one'], { env: { PATH: `${bin}:${process.env.PATH}`, TOOLCRIB_SANDBOX } }))
        .document;
    for (let time = 0; time < 2; time++) {
      const { value, sandbox } = await run('');
      assert.deepEqual([value, sandbox], [1, 'process']);
    }
    const { error } = await run('os');
    assert.equal(error.code, 'SANDBOX_UNAVAILABLE');
    assert.match(error.message, /no namespaces here/);
  });
});
