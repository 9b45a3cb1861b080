import assert from 'node:assert/strict';
import fc from 'fast-check';
import { idsOf, keyOf } from '../../src/sessions/key';

describe("a session's key", () => {
  it('gives its pair back, also after a trip through UTF-8', () => {
    const id = fc.string({ unit: fc.constantFrom('_', '%', '005f', 'a', '\0', '\ud83d', '\ude00', '好') });
    const holds = (sessionId, userId) =>
      assert.deepEqual(idsOf(Buffer.from(keyOf({ sessionId, userId })).toString()), { sessionId, userId });
    fc.assert(fc.property(id, id, holds), { seed: 5, numRuns: 500 });
  });

  it("is AgentScope's where that is unambiguous", () => {
    assert.equal(keyOf({ sessionId: 'chat-1', userId: '张三' }), 'chat-1_张三');
  });
});
