import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { createEnvironmentManager, openWorkspace, SandboxService } from '../src/frontends/library';
import { tool } from './run/setup';
import { makeFolder } from './support/folders';

describe('the library', () => {
  for (const [type, load] of Object.entries({
    commonjs: `const { openWorkspace } = require('toolcrib');`,
    module: `import { openWorkspace } from 'toolcrib';`,
  })) {
    it(`lists, runs and closes as built, from ${type} code`, async () => {
      const program = `${load}
        openWorkspace(process.argv[1], { home: process.argv[2] }).then(async (crib) => {
          const seen = [(await crib.list())[0].name, (await crib.run('echo', { n: 1 })).value, (await crib.run('eco')).error.code];
          await crib.close();
          console.log(JSON.stringify([...seen, (await crib.run('echo')).error.code]));
        });`;
      const folders = [makeFolder({ 'echo.tool.js': tool('return params;') }), makeFolder()];
      const args = [`--input-type=${type}`, '--eval', program, ...folders];
      const { stdout } = await promisify(execFile)(process.execPath, args, {
        cwd: path.join(__dirname, '..'),
      });
      assert.deepEqual(JSON.parse(stdout), ['echo', { n: 1 }, 'NOT_FOUND', 'CANCELLED']);
    });
  }

  it('takes null for options that are left out', async () => {
    const root = makeFolder({
      'echo.tool.js': tool('return params;'),
      'outer.tool.js': tool("return this.api.callTool('echo', params, null);"),
    });
    const { TOOLCRIB_HOME: before } = process.env;
    process.env.TOOLCRIB_HOME = makeFolder();
    try {
      await using crib = await openWorkspace(root, null);
      assert.deepEqual((await crib.run('outer', { n: 1 }, null)).value, { n: 1 });
      assert.deepEqual((await crib.sql('select 2', null)).value[0].rows, [[2]]);
      assert.deepEqual(await crib.check(null), await crib.check());

      await using service = new SandboxService(null);
      await service.start();
      assert.equal(await service.health(), true);
      await using manager = await createEnvironmentManager(null);
      const [box] = await manager.connectSandbox({ sessionId: 's', envTypes: ['base'] });
      const { value } = await box.callTool('run_shell_command', { command: 'echo 3' }, null);
      assert.equal(value.content[0].text, '3\n');
    } finally {
      if (before === undefined) delete process.env.TOOLCRIB_HOME;
      else process.env.TOOLCRIB_HOME = before;
    }
  });

  it('rejects a folder that is not there', () =>
    assert.rejects(openWorkspace(path.join(makeFolder(), 'absent'), { home: makeFolder() }), {
      code: 'NOT_FOUND',
    }));
});
