import assert from 'node:assert/strict';
import Ajv from 'ajv';
import fc from 'fast-check';
import { advertisedInput } from '../../src/schema/agents/advertised';
import { schemaProblems } from '../../src/schema/agents/client-rules';
import { inCommonSubset } from '../../src/schema/agents/common-subset';

const TEXT = { type: 'string' };
const tagged = (tag) => ({ type: 'object', properties: { by: { const: tag } }, required: ['by'] });
const shownAs = (tag) => ({ ...tagged(tag), properties: { by: { type: 'string', enum: [tag] } } });

describe('the keywords that every provider takes', () => {
  for (const [written, shown] of [
    [
      { type: ['object', 'null'], properties: { extra: true }, description: 'D' },
      { description: 'D', anyOf: [{ type: 'object', properties: { extra: {} } }, { type: 'null' }] },
    ],
    [{ enum: ['a', null] }, { anyOf: [{ type: 'string', enum: ['a'] }, { type: 'null' }] }],
    [{ const: 'pin' }, { type: 'string', enum: ['pin'] }],
    [
      { type: 'integer', enum: [2, 1], exclusiveMinimum: 0 },
      { type: 'integer', minimum: 1, maximum: 2 },
    ],
    [
      { type: 'integer', exclusiveMinimum: -1, exclusiveMaximum: 2.5 },
      { type: 'integer', minimum: 0, maximum: 2 },
    ],
    [{ oneOf: [tagged('id'), tagged('name')] }, { anyOf: [shownAs('id'), shownAs('name')] }],
    [{ allOf: [TEXT, { maxLength: 3 }] }, { ...TEXT, maxLength: 3 }],
    [
      { ...TEXT, description: 'City.', examples: ['Oslo'], deprecated: true },
      { ...TEXT, description: 'City. Deprecated. Examples: "Oslo"' },
    ],
  ]) {
    it(`say ${JSON.stringify(written)}`, () => {
      const { schema } = advertisedInput({ type: 'object', properties: { one: written } });
      assert.deepEqual(schema.properties.one, shown);
      assert.deepEqual(schemaProblems(schema), []);
    });
  }

  it('allow exactly the values that the schema did', () => {
    const scalars = ['', 'a', 'bb', -1, 0, 0.5, 1, 2, 3, true, false, null];
    const values = [...scalars, [], ['a', 'a'], [1], {}, ...scalars.map((a) => ({ a })), { a: 1, b: 'a' }];
    const [scalar, bound] = [fc.constantFrom(...scalars), fc.constantFrom(-1, 0, 0.5, 1, 2)];
    const type = fc.constantFrom('string', 'number', 'integer', 'boolean', 'null', 'array', 'object');
    const key = fc.constantFrom('a', 'b');
    const { schema } = fc.letrec((tie) => {
      const leaf = fc.oneof(fc.record({ type }), fc.record({ const: scalar }));
      const inner = fc.oneof({ maxDepth: 2 }, leaf, tie('schema'));
      const some = fc.array(inner, { minLength: 1, maxLength: 2 });
      const keywords = {
        type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1, maxLength: 3 })),
        enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 3 }),
        const: scalar,
        ...{ minimum: bound, maximum: bound, exclusiveMinimum: bound, exclusiveMaximum: bound },
        multipleOf: fc.constantFrom(1, 2),
        maxLength: fc.constant(1),
        uniqueItems: fc.boolean(),
        properties: fc.dictionary(key, inner, { maxKeys: 2, noNullPrototype: true }),
        required: fc.uniqueArray(key),
        additionalProperties: fc.boolean(),
        ...{ items: inner, allOf: some, oneOf: some, anyOf: some, not: inner, if: inner, then: inner },
      };
      const entries = Object.entries(keywords).map(([name, value]) => fc.tuple(fc.constant(name), value));
      const rest = fc.array(fc.oneof(...entries), { maxLength: 4 }).map(Object.fromEntries);
      const typed = fc.tuple(keywords.type, rest).map(([types, more]) => ({ type: types, ...more }));
      return { schema: fc.oneof(rest, typed) };
    });
    const ajv = new Ajv({ strict: false });
    const check = (original) =>
      assert.deepEqual(
        values.filter(ajv.compile(inCommonSubset(original))),
        values.filter(ajv.compile(original)),
      );
    fc.assert(fc.property(schema, check), { seed: 14, numRuns: 500 });
  });
});
