import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../scripts/setup/commands';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { startRegistry } from '../support/registry';

const KEY = 'the-authors-own-key';
const page = fs.readFileSync(path.join(ROOT, 'docs/team.md'), 'utf8');
const example = (text) =>
  [...page.matchAll(/^```\w+\n(.*?)^```$/gms)].map((match) => match[1]).find((code) => code.includes(text));
const release = (name, version, code, dependencies = {}) => ({
  name,
  version,
  manifest: { dependencies },
  files: { 'index.js': code },
});
const formatter = (version) =>
  release(
    'degrees',
    version,
    `module.exports = (value) => value + require('degrees-unit') + ' (${version})';`,
    { 'degrees-unit': '^1.0.0' },
  );

describe('from one author to a team, as the manual tells it', function () {
  this.timeout(180_000);
  if (process.platform === 'win32') return;
  let api, registry;
  before(async () => {
    api = http.createServer(({ headers }, response) => {
      response.statusCode = headers.authorization === `Bearer ${KEY}` ? 200 : 401;
      response.end('{"celsius":4}');
    });
    await once(api.listen(0, '127.0.0.1'), 'listening');
    registry = await startRegistry([
      formatter('1.0.0'),
      release('degrees-unit', '1.0.0', `module.exports = ' C';`),
    ]);
  });
  after(async () => {
    api.close().closeAllConnections();
    await registry.close();
  });

  it('passes in a clone with no key and no API, on the same versions, and catches a break', async () => {
    const host = `127.0.0.1:${api.address().port}`;
    const tool = example('export const meta')
      .replace('https://', 'http://')
      .replaceAll('api.example.com', host)
      .replace("funcName: 'forecast',", "funcName: 'forecast', dependencies: { degrees: '^1.0.0' },")
      .replace('return { celsius }', "return { celsius, text: require('degrees')(celsius) }");
    const author = makeFolder({
      'forecast.ts': tool,
      'forecast.cases.json': example('"cases"'),
      '.npmrc': `registry=${registry.url}\n`,
    });
    const bin = makeFolder();
    fs.symlinkSync(path.join(ROOT, 'dist/cli.js'), path.join(bin, 'toolcrib'));
    const PATH = [bin, process.env.PATH].join(path.delimiter);
    const shell = (cwd, lines, env) =>
      promisify(exec)(`set -e\n${lines}`, { cwd, env: { ...process.env, PATH, ...env } });
    const steps = ['grant --all', '--record', 'toolcrib lock\n'].map(example).join('');
    await shell(author, steps, { TOOLCRIB_HOME: makeFolder(), WEATHER_KEY: KEY });
    commitAll(author);
    assert.match(git(author, 'show'), /4 C \(1\.0\.0\)/);
    assert.ok(!git(author, 'show').includes(KEY));

    api.close().closeAllConnections();
    registry.publish(formatter('1.1.0'));
    registry.publish(release('degrees-unit', '1.1.0', `module.exports = ' F';`));
    const clone = makeFolder();
    git(clone, 'clone', author, '.');
    const cli = commandLine(clone);
    const inCi = example('--junit').replace('origin/main', 'origin/HEAD');
    assert.match((await shell(clone, inCi, { TOOLCRIB_HOME: cli.home })).stdout, /1 passed, 0 failed/);

    writeFiles(clone, { 'forecast.ts': tool.replace(/\bcity\b/g, 'town') });
    const { code, stdout } = await cli.run(['diff', 'origin/HEAD']);
    assert.equal(code, 1);
    assert.equal(stdout, example('BREAKING').replace('origin/main', 'origin/HEAD'));

    // Without the lock, the same clone gets the newer versions.
    git(clone, 'checkout', '.');
    fs.rmSync(path.join(clone, 'toolcrib.lock'));
    assert.match((await commandLine(clone).run(['test'])).stdout, /got "4 F \(1\.1\.0\)"/);
  });
});
