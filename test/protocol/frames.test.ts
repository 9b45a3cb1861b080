import assert from 'node:assert/strict';
import fc from 'fast-check';
import { encodeFrame, FrameDecoder } from '../../src/protocol/frames';

describe('Frames', () => {
  it('arrive whole however the stream is cut', () => {
    const message = fc.record({ text: fc.string({ unit: 'grapheme' }), bytes: fc.uint8Array() });
    const property = fc.property(fc.array(message), fc.integer({ min: 1, max: 40 }), (bodies, size) => {
      const stream = Buffer.concat(bodies.flatMap((body) => encodeFrame({ body })));
      const received = [];
      const decoder = new FrameDecoder(({ body }) => received.push([body.text, [...body.bytes]]));
      for (let at = 0; at < stream.length; at += size) decoder.push(stream.subarray(at, at + size));
      assert.deepEqual(
        received,
        bodies.map(({ text, bytes }) => [text, [...bytes]]),
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it('are refused from the header alone when over the limit', () => {
    const decoder = new FrameDecoder(assert.fail, { jsonBytes: 10, rawBytes: 10 });
    const [frame] = encodeFrame({ body: 'far more than ten bytes' });
    assert.throws(() => decoder.push(frame.subarray(0, 8)), { code: 'TOO_LARGE' });
  });
});
