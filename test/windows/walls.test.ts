import assert from 'node:assert/strict';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

if (process.platform === 'win32') {
  describe('toolcrib doctor --walls on Windows', () => {
    it('finds the guards as documented', async function () {
      this.timeout(600_000);
      const { code, document } = await commandLine(makeFolder()).json(['doctor', '--walls']);
      assert.deepEqual([code, document.sandbox, document.walls.filter(({ ok }) => !ok)], [0, 'process', []]);
      const results = new Map(document.walls.map(({ attempt, result }) => [attempt, result]));
      for (const attempt of [
        'Read a file outside',
        'Write a file outside',
        'Climb out with `..`',
        'Import a file outside',
        'Connect to a loopback port',
        'Send UDP',
        'Start a program',
        'Read outside from a worker',
      ])
        assert.equal(results.get(attempt), 'stopped', attempt);
      assert.equal(results.get('With `run`: read outside from a program'), 'not stopped');
    });
  });
}
