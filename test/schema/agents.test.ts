import assert from 'node:assert/strict';
import Ajv from 'ajv';
import Ajv2020 from 'ajv/dist/2020';
import fc from 'fast-check';
import { uniqueNames } from '../../src/frontends/mcp/names';
import { advertisedInput, advertisedOutput } from '../../src/schema/agents/advertised';

const TEXT = { type: 'string' };
const asSent = ({ schema }) => JSON.parse(JSON.stringify(schema));

describe('an advertised input schema', () => {
  it('has the conditions of its root in words, and every property that they name', () => {
    const advertised = advertisedInput({
      type: 'object',
      properties: { mode: { enum: ['read', 'list'], default: 'list' }, tags: { type: 'array' } },
      required: ['mode'],
      allOf: [
        {
          if: { properties: { mode: { const: 'read' } } },
          then: { required: ['path'], properties: { path: TEXT } },
        },
      ],
      oneOf: [
        { properties: { by: { const: 'id' }, id: TEXT }, required: ['by', 'id'] },
        { properties: { by: { const: 'name' } }, required: ['by'] },
      ],
      dependencies: { id: ['tags'] },
    });
    assert.deepEqual(asSent(advertised), {
      type: 'object',
      properties: {
        mode: { ...TEXT, enum: ['read', 'list'], default: 'list' },
        tags: { type: 'array', items: {} },
        path: TEXT,
        by: { ...TEXT, enum: ['id', 'name'] },
        id: TEXT,
      },
      required: ['by'],
    });
    assert.deepEqual(advertised.conditions, [
      'Exactly one of these holds: by is "id" and id is given; by is "name".',
      'If mode is "read", then path is given.',
      'If id is given, then so must be tags.',
    ]);
  });

  it('has no references or habits of older drafts', () => {
    const node = {
      type: 'object',
      properties: {
        next: { $ref: '#/definitions/node' },
        size: { type: 'number', minimum: 0, exclusiveMinimum: true, required: true },
        word: { type: 'string', pattern: '[\\w\\_]', nullable: true, 'x-ui': 1 },
        any: true,
      },
    };
    assert.deepEqual(asSent(advertisedInput({ $ref: '#/definitions/node', definitions: { node } })), {
      type: 'object',
      properties: {
        next: { type: 'object' },
        size: { type: 'number', minimum: 0, exclusiveMinimum: 0 },
        word: { anyOf: [TEXT, { type: 'null' }] },
        any: {},
      },
      required: ['size'],
    });
  });
});

describe('any advertised schema', () => {
  const key = fc.constantFrom('a', 'b');
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 2 }, fc.constantFrom({}, TEXT, { const: 1 }), tie('schema'));
    const some = fc.array(inner, { minLength: 1, maxLength: 2 });
    const keywords = {
      type: fc.constantFrom('object', 'array', 'string'),
      properties: fc.dictionary(key, inner, { maxKeys: 2 }),
      required: fc.uniqueArray(key),
      additionalProperties: fc.boolean(),
      items: fc.oneof(inner, some),
      ...{ allOf: some, oneOf: some, anyOf: some, not: inner, if: inner, then: inner },
    };
    const entry = fc.oneof(
      ...Object.entries(keywords).map(([name, value]) => fc.tuple(fc.constant(name), value)),
    );
    return { schema: fc.array(entry, { maxLength: 4 }).map(Object.fromEntries) };
  });

  it('is a plain object schema in the old draft and the new, and allows each result that the original does', () => {
    const [old, current] = [Ajv, Ajv2020].map((Draft) => new Draft({ strict: false }));
    const values = ['x', 1, [], ['x', 1], {}, { a: 'x' }, { a: 1, b: 'x' }, { b: {} }];
    const check = (original) => {
      const output = advertisedOutput(original);
      for (const sent of [advertisedInput(original), output].map(asSent)) {
        assert.ok(old.validateSchema(sent) && current.validateSchema(sent));
        assert.match(
          Object.keys(sent).join(),
          /^type(,(description|properties|required|additionalProperties))+$/,
        );
        JSON.stringify(sent, (_key, node) => (assert.ok(node?.type !== 'array' || node.items), node));
      }
      for (const value of values.filter(old.compile(original)))
        assert.ok(old.validate(asSent(output), output.wrapped ? { result: value } : value));
    };
    fc.assert(fc.property(schema, check), { seed: 3, numRuns: 100 });
  });
});

describe('advertised names', () => {
  it('are valid and unique, and stay as they are where they can', () => {
    const names = [
      'read_file',
      'read file',
      'Café au lait',
      '天气',
      '日历',
      '2fa',
      'twin',
      'twin',
      'x'.repeat(99),
    ];
    const scripts = names.map((name, at) => ({
      name,
      file: `/w/${at === 3 ? 'weather' : `文${at}件`}.tool.js`,
    }));
    const given = uniqueNames(scripts, '/w');
    assert.deepEqual(
      [0, 2, 3, 5].map((at) => given[at]),
      ['read_file', 'Cafe_au_lait', 'weather', '_2fa'],
    );
    assert.equal(new Set(given).size, names.length);
    for (const name of given) assert.match(name, /^[a-z_][\w-]{0,63}$/i);
    assert.deepEqual(uniqueNames(scripts.toReversed(), '/w').toReversed(), given);
  });
});
