import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { openWorkspace } from '../src/index';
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

  it('rejects a folder that is not there', () =>
    assert.rejects(openWorkspace(path.join(makeFolder(), 'absent'), { home: makeFolder() }), {
      code: 'NOT_FOUND',
    }));
});
