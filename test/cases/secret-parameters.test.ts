import assert from 'node:assert/strict';
import { secretsIn, withoutMasked } from '../../src/cases/secret-parameters';
import { SECRET_MASK } from '../../src/sandbox/activity';

describe('secret parameters', () => {
  it('are known by their schema or their name, at any depth', () => {
    const schema = {
      $defs: { hidden: { format: 'password' } },
      properties: { pin: { $ref: '#/$defs/hidden' }, login: { properties: { code: { writeOnly: true } } } },
    };
    const params = {
      pin: 12,
      login: { user: 'ada', code: 'c' },
      list: [{ apiKey: 'k' }],
      keyword: 'x',
      maxTokens: 5,
    };
    assert.deepEqual(secretsIn(params, schema), ['12', 'c', 'k']);
  });

  it('are never sent in their masked form', () => {
    assert.deepEqual(withoutMasked({ a: SECRET_MASK, b: { c: `Bearer ${SECRET_MASK}`, d: 1 } }), {
      b: { d: 1 },
    });
  });
});
