import assert from 'node:assert/strict';
import { withoutRemoved } from '../../../src/frontends/editor/panel/removed-parameters';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });

describe('parameters that left the schema', () => {
  it('are dropped at any depth, through references and alternatives', () => {
    const schema = (line) =>
      object(
        { lines: { items: { $ref: '#/$defs/line' } } },
        { $defs: { line: { oneOf: [object({ a: {} }), object(line)] } } },
      );
    const params = { lines: [{ a: 1 }, { b: 2, gone: 3 }] };
    const expected = { lines: [{ a: 1 }, { b: 2 }] };
    assert.deepEqual(withoutRemoved(params, schema({ b: {} }), schema({ b: {}, gone: {} })), expected);
    assert.deepEqual(withoutRemoved(params, schema({ b: {} })), expected);
  });

  it('are dropped where the schema allows others, or is gone altogether', () => {
    for (const now of [object({}, { additionalProperties: true }), {}])
      assert.deepEqual(withoutRemoved({ gone: 1 }, now, object({ gone: {} })), {});
  });

  it('do not include what was entered beside the schema on purpose', () => {
    assert.deepEqual(withoutRemoved({ extra: 1, gone: 2 }, object({}), object({ gone: {} })), { extra: 1 });
  });

  it('do not include what a stored input holds in an open place', () => {
    const params = { free: { any: [{ thing: 1 }] }, headers: { a: 'b' }, late: 1 };
    const headers = object({}, { additionalProperties: { type: 'string' } });
    const schema = object({ free: { type: 'object' }, headers }, { if: {}, then: object({ late: {} }) });
    for (const now of [schema, {}]) assert.deepEqual(withoutRemoved(params, now), params);
  });
});
