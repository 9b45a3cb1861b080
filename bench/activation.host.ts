import assert from 'node:assert/strict';
import fs from 'node:fs';
import Module from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';

const busyMs = () => os.cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);

/** The workbench is still starting, on the same cores, and the peer has them to itself. */
async function untilMachineIsIdle() {
  for (let second = 0; second < 20; second++) {
    const before = busyMs();
    await delay(1000);
    if (busyMs() - before < 200) return;
  }
}

// Run by rows/activation.js, in a real extension host.
describe('activation', () => {
  it('is timed as the editor times it: loading the code, and activate()', async () => {
    const extension = vscode.extensions.getExtension('toolcrib.toolcrib');
    assert.equal(extension.isActive, false);
    const main = path.join(extension.extensionPath, extension.packageJSON.main);
    const parts = [];
    const timed = (work) => {
      const startedAt = performance.now();
      const result = work();
      parts.push(performance.now() - startedAt);
      return result;
    };
    // The tests' TypeScript loader would read the bundle too, as no user's editor does.
    const testLoader = Module._extensions['.js'];
    Module._extensions['.js'] = (module, file) => {
      if (path.dirname(file) !== path.dirname(main)) return testLoader(module, file);
      const load = () => module._compile(fs.readFileSync(file, 'utf8'), file);
      if (file !== main) return load();
      timed(load);
      const { activate } = module.exports;
      module.exports = { activate: (context) => timed(() => activate(context)) };
    };
    // One home for all rounds, as a user has one for all windows.
    process.env.TOOLCRIB_HOME = process.env.TOOLCRIB_BENCH_HOME;
    await untilMachineIsIdle();
    await extension.activate();
    assert.equal(parts.length, 2);
    await untilMachineIsIdle(); // The first round writes the code cache.
    fs.writeFileSync(process.env.TOOLCRIB_BENCH_RESULT, String(parts[0] + parts[1]));
  });
});
