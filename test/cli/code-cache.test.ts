import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

describe("the command line's code cache", () => {
  it('is used as it is, and replaced when it is stale or cut short', async () => {
    const home = makeFolder({ 'cache/other': '' });
    const cli = commandLine(makeFolder(), { home });
    const list = async () => assert.deepEqual((await cli.json(['list'])).document, { scripts: [] });
    await list();
    const name = fs.readdirSync(path.join(home, 'cache')).find((name) => name.startsWith('cli-'));
    const file = path.join(home, 'cache', name);
    const [good, { ino }] = [fs.readFileSync(file), fs.statSync(file)];
    await list();
    assert.equal(fs.statSync(file).ino, ino);
    for (const bad of [Buffer.concat([Buffer.from('x'), good.subarray(1)]), good.subarray(0, 70)]) {
      fs.writeFileSync(file, bad);
      await list();
      assert.ok(!fs.readFileSync(file).equals(bad));
    }
  });

  it('makes no home', async () => {
    const home = path.join(makeFolder(), 'home');
    assert.equal((await commandLine(makeFolder(), { home }).run(['--version'])).code, 0);
    assert.ok(!fs.existsSync(home));
  });
});
