import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLIENT_FORMATS, serversFor } from '../../../src/frontends/editor/agents/configurations';
import { shellLauncher } from '../../../src/frontends/editor/agents/launcher';
import { makeFolder, writeFiles } from '../../support/folders';

describe('the launcher', () => {
  it('finds the extension after an update has replaced it, and says so once it is gone', function () {
    if (process.platform === 'win32') this.skip();
    const top = path.join(makeFolder(), "it's $a 文件夹");
    const cliOf = (version) => `toolcrib.toolcrib-${version}/dist/cli.js`;
    const install = (version) =>
      writeFiles(top, {
        [cliOf(version)]: `console.log('${version}', process.argv[2], process.env.TOOLCRIB_HOME)`,
      });
    const script = shellLauncher({
      home: top,
      runtime: process.execPath,
      cli: path.join(top, cliOf('1.0.0')),
    });
    const run = () => spawnSync('/bin/sh', ['-c', script, 'toolcrib', 'a b'], { env: {}, encoding: 'utf8' });
    install('1.0.0');
    install('1.1.0');
    assert.equal(run().stdout, `1.0.0 a b ${top}\n`);
    fs.rmSync(path.join(top, cliOf('1.0.0')));
    assert.equal(run().stdout, `1.1.0 a b ${top}\n`);
    fs.rmSync(top, { recursive: true });
    assert.match(run().stderr, /has moved/);
  });
});

describe('a copied configuration', () => {
  it('has one server for each folder, and quotes what a shell would split', () => {
    const servers = serversFor('/h/toolcrib', ['/a/my app', '/b/my app'], ['/mine']);
    assert.deepEqual(CLIENT_FORMATS[1].text(servers).split('\n'), [
      "claude mcp add toolcrib-myapp -- /h/toolcrib mcp --workspace '/a/my app' --tools /mine",
      "claude mcp add toolcrib-myapp-2 -- /h/toolcrib mcp --workspace '/b/my app'",
    ]);
  });
});
