import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { listProcesses, MemoryMeter } from '../../src/sandbox/memory-meter';

describe('MemoryMeter, where a program lists the processes', () => {
  it('runs it once for many guests, and again for one that needs a later figure', async () => {
    const code = 'globalThis.kept = Buffer.alloc(2 ** 27, 1); console.log(); process.stdin.resume();';
    const child = spawn(process.execPath, ['-e', code], { detached: true });
    try {
      await once(child.stdout, 'data');
      let runs = 0;
      const meter = new MemoryMeter(() => (runs++, listProcesses()));
      const sizes = await Promise.all(Array.from({ length: 20 }, () => meter.bytesOf(child.pid)));
      for (const bytes of sizes) assert.ok(bytes > 2 ** 27 && bytes < 2 ** 29, `${bytes}`);
      await meter.bytesOf(child.pid, 60_000);
      assert.equal(runs, 1);
      await meter.bytesOf(child.pid);
      assert.equal(runs, 2);
    } finally {
      child.kill();
    }
  });
});
