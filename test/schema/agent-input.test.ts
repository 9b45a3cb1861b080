import assert from 'node:assert/strict';
import Ajv from 'ajv';
import fc from 'fast-check';
import { advertisedInput } from '../../src/schema/agents/advertised';
import { subschemasOf } from '../../src/schema/subschemas';

const [TEXT, COUNT] = [{ type: 'string' }, { type: 'integer' }];
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const received = (schema, args) => advertisedInput(schema).paramsOf(args);
const one = (schema, sent) => received(object({ a: schema }), { a: sent }).a;

describe("an agent's input", () => {
  it('is decoded only where the schema allows no string, and only to what it allows', () => {
    for (const [schema, sent, meant = sent] of [
      [COUNT, ' 2 ', 2],
      [{ type: 'boolean' }, 'false', false],
      [{ enum: [1, 2] }, '2', 2],
      [{ anyOf: [COUNT, { type: 'null' }] }, 'null', null],
      [{ type: 'array', items: object({ n: COUNT }) }, '["{\\"n\\":\\"1\\"}"]', [{ n: 1 }]],
      [{ type: 'array', items: [TEXT, COUNT] }, ['1', '1', '1'], ['1', 1, '1']],
      [{ type: 'object', additionalProperties: COUNT }, { k: '1' }, { k: 1 }],
      [{ type: ['string', 'number'] }, '2'],
      [{}, '{"w":1}'],
      [{ patternProperties: { '^k': TEXT }, additionalProperties: COUNT }, { k: '1' }],
      [COUNT, '[2]'],
      [COUNT, '007'],
      [COUNT, '9007199254740993'],
      [{ type: 'number' }, '1e999'],
    ])
      assert.deepEqual(one(schema, sent), meant, JSON.stringify(schema));
    assert.deepEqual(received({ type: 'array', items: COUNT }, { input: '["1"]' }), [1]);
  });

  it('loses a null only where the field is optional and does not allow it', () => {
    const node = object(
      {
        note: TEXT,
        id: COUNT,
        size: { ...COUNT, default: 1 },
        maybe: { ...TEXT, nullable: true },
        any: {},
        kids: { type: 'array', items: { $ref: '#' } },
      },
      { required: ['id', 'size'] },
    );
    const sent = { note: null, id: null, size: null, maybe: null, any: null, other: null };
    const kept = { id: null, maybe: null, any: null, other: null };
    assert.deepEqual(received(node, { ...sent, kids: [sent, null] }), { ...kept, kids: [kept, null] });
  });

  it('is read by the branch that its other fields choose', () => {
    const way = (by, key) => object({ by: { const: by }, key }, { required: ['by'] });
    const when = (by, key) => ({ if: { properties: { by: { const: by } } }, then: object({ key }) });
    for (const schema of [
      { oneOf: [way('id', COUNT), way('name', TEXT)] },
      { allOf: [when('id', COUNT), when('name', TEXT)] },
    ]) {
      assert.deepEqual(received(schema, { by: 'id', key: '7' }), { by: 'id', key: 7 });
      assert.deepEqual(received(schema, { by: 'name', key: '7' }), { by: 'name', key: '7' });
      assert.deepEqual(received(schema, { by: 'name', key: null }), { by: 'name' });
    }
  });

  it('is renamed at any depth, but not in free-form data or over another value', () => {
    const long = 'n'.repeat(70);
    const row = object({ 'a b': COUNT }, { required: ['a b'], default: { 'a b': 1 } });
    const schema = object({
      'a>': row,
      a_: TEXT,
      'a<': TEXT,
      '１': TEXT,
      [long]: TEXT,
      free: { type: 'object' },
    });
    const { properties } = advertisedInput(schema).schema;
    assert.deepEqual(Object.keys(properties), ['a_2', 'a_', 'a_3', '1_', `${'n'.repeat(63)}_`, 'free']);
    assert.deepEqual(
      [properties.a_2.title, properties.a_2.required, properties.a_2.default],
      ['a>', ['a_b'], { a_b: 1 }],
    );
    assert.deepEqual(received(schema, { a_2: '{"a_b":"1"}', a_: 'x', free: { a_b: 1 } }), {
      'a>': { 'a b': 1 },
      a_: 'x',
      free: { a_b: 1 },
    });
    assert.deepEqual(received(schema, { a_3: 'x', 'a<': 'y' }), { a_3: 'x', 'a<': 'y' });
  });
});

describe('any valid input', () => {
  const ajv = new Ajv({ strict: false, ownProperties: true });
  const key = fc.constantFrom('a', 'a b', 'a>b', '城市', '日期', '', 'constructor', 'é'.repeat(70));
  const leaf = fc.constantFrom(null, 1, true, 'x', '1', 'null', 'true', '[1]', '{"a":null}');
  const fields = (inner) => fc.dictionary(key, inner, { maxKeys: 3, noNullPrototype: true });

  it('reaches the tool unchanged, whatever the branches of its schema', () => {
    const { schema, value } = fc.letrec((tie) => {
      const simple = fc.constantFrom(
        {},
        TEXT,
        COUNT,
        { type: 'null' },
        { const: 1 },
        { enum: ['1', true] },
        { $ref: '#' },
      );
      const child = fc.oneof({ maxDepth: 3 }, simple, tie('schema'));
      const branch = fc.oneof({ maxDepth: 3 }, fc.constantFrom({}, TEXT, COUNT), tie('schema'));
      const some = fc.array(branch, { minLength: 1, maxLength: 2 });
      const keywords = {
        type: fc.uniqueArray(fc.constantFrom('object', 'array', 'string', 'null', 'number'), {
          minLength: 1,
        }),
        required: fc.uniqueArray(key, { maxLength: 1 }),
        additionalProperties: fc.oneof(fc.boolean(), child),
        patternProperties: fc.record({ '^a': child }),
        items: fc.oneof(child, some),
        ...{ allOf: some, oneOf: some, anyOf: some, not: branch },
      };
      const part = fc.oneof(
        { weight: 6, arbitrary: fc.record({ properties: fields(child) }) },
        fc.record({ if: branch, then: branch, else: branch }),
        ...Object.entries(keywords).map(([name, one]) => fc.record({ [name]: one })),
      );
      return {
        schema: fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => Object.assign({}, ...parts)),
        value: fc.oneof(
          { maxDepth: 2 },
          leaf,
          fields(tie('value')),
          fc.array(tie('value'), { maxLength: 2 }),
        ),
      };
    });
    const inputs = fc.sample(fields(value), { seed: 14, numRuns: 150 });
    let checked = 0;
    const check = (original) => {
      const { wrapped, paramsOf } = advertisedInput(original);
      for (const input of inputs.filter(ajv.compile(original) as never)) {
        assert.equal(JSON.stringify(paramsOf(wrapped ? { input } : input)), JSON.stringify(input));
        checked++;
      }
    };
    fc.assert(fc.property(schema, check), { seed: 14, numRuns: 150 });
    assert.ok(checked > 5000, `Only ${checked} inputs were valid.`);
  });

  it('reaches it unchanged under the advertised names too, also as text and with nulls', () => {
    const schemaOf = (value) => {
      if (Array.isArray(value)) return { type: 'array', items: value.length ? schemaOf(value[0]) : {} };
      if (value === null || typeof value !== 'object')
        return { type: value === null ? 'null' : typeof value };
      const properties = Object.entries(value).map(([name, item]) => [name, schemaOf(item)]);
      return object({ ...Object.fromEntries(properties), unused: TEXT }, { required: Object.keys(value) });
    };
    /** Names each field by its place in the advertised schema. */
    const asSent = (value, shown, spoil) => {
      const inner = (item, schema) => (typeof item === 'string' ? item : spoil(asSent(item, schema, spoil)));
      if (Array.isArray(value)) return value.map((item) => inner(item, shown.items));
      if (value === null || typeof value !== 'object') return value;
      const places = Object.entries(shown.properties);
      const sent = Object.values(value).map((item, at) => [places[at][0], inner(item, places[at][1])]);
      return { ...Object.fromEntries(sent), unused: null };
    };
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        leaf.filter((one) => one !== null),
        fields(tie('value')),
        fc.array(tie('value'), { maxLength: 1 }),
      ),
    }));
    const check = (input) => {
      const { schema, paramsOf } = advertisedInput(schemaOf(input));
      for (const part of subschemasOf(schema))
        for (const name of Object.keys(part.properties ?? {})) assert.match(name, /^[A-Za-z0-9_.-]{1,64}$/);
      for (const spoil of [(same) => same, JSON.stringify])
        assert.equal(JSON.stringify(paramsOf(asSent(input, schema, spoil))), JSON.stringify(input));
    };
    fc.assert(fc.property(fields(value), check), { seed: 14, numRuns: 300 });
  });
});
