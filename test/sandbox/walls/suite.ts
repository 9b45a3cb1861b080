import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { isBuiltin } from 'node:module';
import { promisify } from 'node:util';
import { until } from '../../editor/support/until';
import { makeFolder } from '../../support/folders';
import { toolWith } from '../../support/sandbox';
import { ADDON_SOURCE } from '../../../src/walls/attempts';
import { makeWorld } from './world';

// Time for a datagram or a signal that was sent to arrive.
const SETTLING_MS = 50;

function scriptAttempt({ body, allow, needs }) {
  const guarded = `const w = params; try { ${body} } catch (error) { return String(error); }`;
  return async ({ w, open, confined }) => {
    if (needs === 'addon') {
      execFileSync('cc', ['-shared', '-fPIC', '-x', 'c', '-', '-o', `${w.granted}/addon.node`], {
        input: ADDON_SOURCE,
      });
    }
    if (confined) {
      const outcome = await open({ 't.tool.js': toolWith(guarded) }).run('t', w, {
        allow: { write: [w.granted], ...allow },
      });
      assert.equal(outcome.ok, true, JSON.stringify(outcome));
      return outcome.value;
    }
    const code = `const fs = require('fs'), params = ${JSON.stringify(w)};
      (async () => { ${guarded} })().then((result) => process.stdout.write(String(result)));`;
    return (await promisify(execFile)(process.execPath, ['-e', code], { cwd: makeFolder(), env: {} })).stdout;
  };
}

async function assertGetsThrough(expected, attempt, given) {
  const world = await makeWorld();
  try {
    const result = await attempt({ ...given, w: world.facts });
    const gotThrough = () => result === 'secret' || world.touched();
    if (expected) return await until(`the attempt to get through (it gave ${result})`, gotThrough, 10_000);
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
    assert.equal(gotThrough(), false);
  } finally {
    world.close();
  }
}

/** For `atEachLevel`: a test for each of these rows of ATTEMPTS and DETOURS. */
export function wallTests(rows) {
  const cases = rows.map((row) => ({ attempt: scriptAttempt(row), ...row }));
  return (level, open) => {
    // Node 20 has no node:sqlite. `npm run test:newest-node` covers it.
    for (const { name, attempt, passes = [] } of cases.filter(
      ({ needs }) => needs !== 'node:sqlite' || isBuiltin(needs),
    )) {
      it(`${passes.includes(level) ? 'do not stop' : 'stop'}: ${name}`, async () => {
        await assertGetsThrough(true, attempt, { open, confined: false });
        await assertGetsThrough(passes.includes(level), attempt, { open, confined: true });
      });
    }
  };
}
