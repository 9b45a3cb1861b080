import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';

// Run by rows/activation.js, in a real extension host.
describe('activation', () => {
  it('is timed, from loading the bundle to the end of activate()', async () => {
    const extension = vscode.extensions.getExtension('toolcrib.toolcrib');
    assert.equal(extension.isActive, false);
    // The workbench is still starting, on the same cores.
    await new Promise((resolve) => setTimeout(resolve, 3000));
    const startedAt = performance.now();
    await extension.activate();
    fs.writeFileSync(process.env.TOOLCRIB_BENCH_RESULT, String(performance.now() - startedAt));
  });
});
