import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { atEachLevel } from '../../support/sandbox';
import { ATTEMPTS } from '../../../src/walls/attempts';
import { DETOURS } from './detours';
import { wallTests } from './suite';

const CASES = [...ATTEMPTS, ...DETOURS];

if (process.platform === 'linux') atEachLevel('The walls', wallTests(CASES));

describe('docs/walls.md', () => {
  it('shows the table that is tested', () => {
    const page = fs.readFileSync(path.join(__dirname, '../../../docs/walls.md'), 'utf8');
    const rows = page.split('\n').filter((line) => /^\|.*stopped/.test(line));
    const verdict = (passes, level) => (passes.includes(level) ? '**not stopped**' : 'stopped');
    assert.deepEqual(
      rows.map((row) =>
        row
          .split('|')
          .slice(1, -1)
          .map((cell) => cell.trim()),
      ),
      CASES.map(({ name, passes = [] }) => [name, verdict(passes, 'os'), verdict(passes, 'process')]),
    );
  });
});
