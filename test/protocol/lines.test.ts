import assert from 'node:assert/strict';
import fc from 'fast-check';
import { EDGE_BYTES, LineReader } from '../../src/protocol/lines';

describe('the lines of an MCP stream', () => {
  it('are the same wherever the chunks end, and go on after one that is over the limit', () => {
    const long = `<${'x'.repeat(3000)}>`;
    const bytes = Buffer.from(`数据\r\n\n${long}\n${'y'.repeat(2000)}\nlast`);
    fc.assert(
      fc.property(fc.integer({ min: 1, max: bytes.length }), (size) => {
        const seen = [];
        const reader = new LineReader(2000, {
          onLine: (line) => seen.push(line),
          onOverflow: () => seen.push('overflow'),
          onOversizedLine: (...ends) => seen.push(ends),
        });
        for (let at = 0; at < bytes.length; at += size) reader.push(bytes.subarray(at, at + size));
        reader.endLine();
        const ends = [long.slice(0, EDGE_BYTES), long.slice(-EDGE_BYTES)];
        assert.deepEqual(seen, ['数据', 'overflow', ends, 'y'.repeat(2000), 'last']);
      }),
      { seed: 1 },
    );
  });
});
