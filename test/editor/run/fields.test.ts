import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fieldsOf, formatValue, parseValue } from '../../../src/editor/run/fields';

describe('parameter fields', () => {
  it('come from every branch, and are required only where that always holds and there is no default', () => {
    const fields = fieldsOf({
      definitions: { count: { type: 'integer' } },
      properties: { mode: { enum: ['a', 'b'], default: 'a' }, count: { $ref: '#/definitions/count' } },
      required: ['mode', 'count'],
      allOf: [
        { required: ['id'] },
        { if: {}, then: { properties: { on: { type: 'boolean' } }, required: ['on'] } },
      ],
    });
    assert.deepEqual(
      fields.map(({ name, type, required, choices }) => [name, type, required, choices]),
      [
        ['mode', 'any', false, ['a', 'b']],
        ['count', 'integer', true, undefined],
        ['on', 'boolean', false, [true, false]],
        ['id', 'any', true, undefined],
      ],
    );
  });

  it('survive a schema that refers to itself or is malformed', () => {
    assert.deepEqual(
      fieldsOf({ a: { allOf: [{ $ref: '#/a' }] }, $ref: '#/a', properties: 3, required: 'x' }),
      [],
    );
  });

  it('know a path by its name', () => {
    const names = ['path', 'filePath', 'output_dir', 'input-file', 'profile', 'xpath', 'direction'];
    const fields = fieldsOf({
      properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
    });
    assert.deepEqual(
      fields.filter(({ isPath }) => isPath).map(({ name }) => name),
      names.slice(0, 4),
    );
  });

  it('refuse text of the wrong type', () => {
    const wrong = [
      ['integer', '1.5'],
      ['number', ' '],
      ['number', 'Infinity'],
      ['array', '{}'],
      ['object', '{a'],
    ];
    for (const [type, text] of wrong) assert.equal(parseValue(type, text), undefined, `${type} ${text}`);
  });

  it('read back what they show', () => {
    const typed = fc.oneof(
      fc.tuple(fc.constantFrom('string', 'any'), fc.oneof(fc.string(), fc.json())),
      fc.tuple(fc.constantFrom('integer', 'number', 'any'), fc.integer()),
      fc.tuple(fc.constantFrom('array', 'any'), fc.array(fc.string())),
    );
    const readsBack = ([type, value]) =>
      assert.deepEqual(parseValue(type, formatValue(type, value)), { value });
    fc.assert(fc.property(typed, readsBack), { seed: 1 });
  });
});
