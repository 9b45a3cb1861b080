const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT, SCRATCH, bareNode } = require('../fixtures');
const { compare } = require('../measure');

module.exports = () =>
  compare({
    work: "the extension's activation / a bare Node start",
    goal: 1.5,
    rounds: 11,
    ours() {
      const result = path.join(SCRATCH, 'activation');
      const home = path.join(SCRATCH, 'editor-home');
      fs.mkdirSync(path.join(home, 'cache'), { recursive: true });
      const env = { ...process.env, TOOLCRIB_BENCH_RESULT: result, TOOLCRIB_BENCH_HOME: home };
      execFileSync(process.execPath, ['scripts/test.js', 'bench/activation.host.ts'], {
        cwd: ROOT,
        env,
        stdio: 'pipe',
      });
      return { amount: Number(fs.readFileSync(result, 'utf8')), answer: 'hi\n' };
    },
    peer: bareNode,
  });
