const path = require('node:path');
const { node } = require('../fixtures');
const { compare } = require('../measure');

const CASES = [
  ['scripts', 100, 'checking 1,000 scripts / 100'],
  ['rows', 100_000, 'a million result rows / 100,000'],
  ['import', 10, 'importing 100 MB / 10 MB'],
  ['inserts', 1000, '10,000 inserts in a cell / 1,000'],
  ['sessions', 10, '100 sessions / 10'],
];

module.exports = async () => {
  for (const [name, size, work] of CASES) {
    const runs = new Map();
    const side = (times, unit) => async (round) => {
      const key = `${times} ${Math.max(round, 1)}`;
      const args = [
        '--require',
        require.resolve('tsx'),
        path.join(__dirname, '..', 'growth-case.js'),
        name,
        `${size * times}`,
      ];
      if (!runs.has(key)) runs.set(key, JSON.parse(await node(...args)));
      return { amount: runs.get(key)[unit], answer: name };
    };
    for (const [unit, what] of [
      ['ms', 'time'],
      ['MiB', 'memory'],
    ]) {
      await compare({
        work: `${work}: ${what}`,
        goal: 12,
        rounds: 3,
        unit,
        ours: side(10, unit),
        peer: side(1, unit),
      });
    }
  }
};
