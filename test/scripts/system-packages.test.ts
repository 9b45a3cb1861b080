import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

if (process.platform === 'linux') {
  describe('The programs that the tests start', () => {
    it('are named in one command for someone who lacks them and is not root', () => {
      const setup = JSON.stringify(require.resolve('../../scripts/setup/system-packages'));
      const code = `process.getuid = () => 1000;
        const { installSystemPackages, TEST_PROGRAMS } = require(${setup});
        installSystemPackages(TEST_PROGRAMS);`;
      const { stderr } = spawnSync(process.execPath, ['-e', code], { env: { PATH: '' }, encoding: 'utf8' });
      assert.match(stderr, /sudo apt-get install build-essential chromium git openssl python3\n/);
    });
  });
}
