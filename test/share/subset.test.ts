import assert from 'node:assert/strict';
import Ajv from 'ajv';
import fc from 'fast-check';
import { changesBetween } from '../../src/share/diff/contracts';

const script = (more) => ({ name: 't', file: '/t.ts', kind: 'tool', description: '', computed: [], ...more });
const changes = (old, now) => changesBetween([script(old)], [script(now)]);
const breaks = (old, now) => changes(old, now).flatMap(({ breaking, message }) => (breaking ? message : []));
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const input = (a, more) => ({ inputSchema: object({ a }, more) });
const TEXT = { type: 'string' };

describe('comparing contracts', () => {
  const tree = (leaf) => ({
    inputSchema: object(
      { a: { $ref: '#/$defs/n' } },
      { $defs: { n: object({ leaf, next: { $ref: '#/$defs/n' } }) } },
    ),
  });
  const kinds = (more) => ({
    oneOf: ['x', 'y'].map((kind) => object({ kind: { const: kind }, ...more }, { required: ['kind'] })),
  });
  for (const [what, old, now, ...expected] of [
    ['a new optional parameter', input(TEXT), { inputSchema: object({ a: TEXT, b: TEXT }) }],
    ['a first parameter', {}, input(TEXT)],
    ['a wider type', input({ type: 'integer' }), input({ anyOf: [{ type: 'number' }, { type: 'null' }] })],
    ['a longer list of values', input({ enum: ['x'] }), input({ type: 'string', enum: ['x', 'y'] })],
    [
      'an equal bound',
      input({ type: 'integer', exclusiveMinimum: 0 }),
      input({ type: 'integer', minimum: 1 }),
    ],
    ['a field in a tagged union', input(kinds()), input(kinds({ note: TEXT }))],
    ['a wider recursive type', tree(TEXT), tree({ type: ['string', 'null'] })],
    [
      'a required parameter with a default',
      input(TEXT),
      input({ ...TEXT, default: '' }, { required: ['a'] }),
    ],
    ['a narrower output', { outputSchema: { type: 'number' } }, { outputSchema: { type: 'integer' } }],
    ['a rename', input(TEXT), { inputSchema: object({ b: TEXT }) }, /"a" was removed, or renamed to "b"/],
    [
      'a nested removal',
      input({ items: object({ x: TEXT }) }),
      input({ items: object({}) }),
      /"a\[\].x" was removed/,
    ],
    ['a newly required one', input(TEXT), input({ ...TEXT, required: true }), /"a" is now required/],
    ['a lost value', input({ enum: [1, 2] }), input({ enum: [1] }), /no longer accepts 2/],
    ['a lower bound', input(TEXT), input({ ...TEXT, maxLength: 3 }), /maxLength was none, and is 3/],
    [
      'a narrower recursive type',
      tree({ type: ['string', 'null'] }),
      tree(TEXT),
      /"a.leaf" no longer accepts null/,
    ],
    [
      'another pattern',
      input({ ...TEXT, pattern: 'a' }),
      input({ ...TEXT, pattern: 'b' }),
      /^Cannot tell.*pattern/,
    ],
    [
      'a wider output',
      { outputSchema: TEXT },
      { outputSchema: { type: ['string', 'null'] } },
      /may now be null/,
    ],
    [
      'a lost output field',
      { outputSchema: object({ a: TEXT }, { required: ['a'] }) },
      { outputSchema: object({}) },
      /"a" may now be missing/,
    ],
    ['a lost output schema', { outputSchema: TEXT }, {}, /schema was removed/],
    ['another name', {}, { name: 'u' }, /renamed to "u"/],
  ]) {
    it(`takes ${what} for ${expected.length > 0 ? 'a' : 'no'} break`, () => {
      const found = breaks(old, now);
      assert.equal(found.length, expected.length, found.join('\n'));
      expected.forEach((pattern, at) => assert.match(found[at], pattern));
    });
  }

  it('reports only the permissions that are new', () => {
    const found = changes(
      { permissions: { net: ['a.example'] } },
      { permissions: { net: ['a.example:443'], run: true } },
    );
    assert.deepEqual(
      found.map(({ breaking, message }) => [breaking, message]),
      [[false, 'It asks for a new permission: run.']],
    );
  });

  it('calls an input change compatible only where the old inputs are still accepted', function () {
    this.timeout(120_000);
    const NAMES = ['a', 'b', 'c'];
    const SCALARS = [null, true, false, -1, 0, 0.5, 1, 2, 3, '', 'a', 'ab', 'bbb'];
    const small = fc.integer({ min: 0, max: 3 });
    const some = (fields) => fc.record(fields, { requiredKeys: [] });
    const typed = (type, fields) => some(fields).map((more) => ({ type, ...more }));
    const range = {
      minimum: small,
      maximum: small,
      exclusiveMinimum: small,
      exclusiveMaximum: small,
      multipleOf: fc.constantFrom(0.5, 2),
    };
    const { parameters, any } = fc.letrec((tie) => ({
      parameters: fc
        .tuple(
          some(Object.fromEntries(NAMES.map((name) => [name, tie('property')]))),
          fc.subarray(NAMES),
          fc.boolean(),
        )
        .map(([properties, names, isClosed]) =>
          object(properties, {
            required: names.filter((name) => name in properties),
            additionalProperties: !isClosed,
          }),
        ),
      property: fc
        .tuple(tie('any'), fc.option(fc.constantFrom(...SCALARS), { nil: undefined, freq: 2 }), small)
        .map(([schema, fallback, chance]) =>
          chance === 0 && fallback !== undefined && schema.enum ? { ...schema, default: fallback } : schema,
        ),
      any: fc.oneof(
        { maxDepth: 2 },
        fc.oneof(
          typed('string', { minLength: small, maxLength: small, pattern: fc.constantFrom('^a', 'b') }),
          typed('number', range),
          typed('integer', range),
          fc.subarray(['string', 'number', 'boolean', 'null'], { minLength: 1 }).map((type) => ({ type })),
          fc.subarray(SCALARS, { minLength: 1 }).map((values) => ({ enum: values })),
          fc.constantFrom({}, { not: { type: 'string' } }, { $ref: '#/definitions/shared' }),
        ),
        typed('array', { items: tie('any'), minItems: small, maxItems: small, uniqueItems: fc.boolean() }),
        tie('parameters'),
        fc
          .tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), tie('any'), tie('any'))
          .map(([keyword, ...both]) => ({ [keyword]: both })),
      ),
    }));

    /** The schema with one of its parts replaced, or with one keyword of a part dropped or taken from `other`. */
    function edited(schema, [place, how, other]) {
      const copy = JSON.parse(JSON.stringify(schema));
      const partsOf = (one) => [
        one,
        ...[Object.values(one.properties ?? {}), one.items ?? [], one.anyOf ?? one.oneOf ?? one.allOf ?? []]
          .flat()
          .flatMap(partsOf),
      ];
      const parts = [...partsOf(copy), copy.definitions.shared];
      const part = parts[place % parts.length];
      const keys = Object.keys(part).filter((key) => key !== 'definitions');
      if (how < 4) delete part[keys[(place + how) % keys.length]];
      else if (part.properties) part.properties[NAMES[how % 3]] = structuredClone(other);
      else if (part !== copy.definitions.shared || !JSON.stringify(other).includes('$ref')) {
        if (how > 5) for (const key of keys) delete part[key];
        Object.assign(part, structuredClone(other));
      }
      return copy;
    }

    /** Values to try on a schema. An object has only properties that its schema declares. */
    function samplesOf(schema) {
      const branches = schema.anyOf ?? schema.oneOf ?? schema.allOf;
      const options = [fc.constantFrom(...SCALARS), ...(branches ?? []).map(samplesOf)];
      if (schema.type === 'array') return fc.array(samplesOf(schema.items ?? {}), { maxLength: 3 });
      if (!schema.properties) return schema.enum ? fc.constantFrom(...schema.enum) : fc.oneof(...options);
      const fields = Object.entries(schema.properties).map(([name, one]) => [name, samplesOf(one)]);
      return fc.record(Object.fromEntries(fields), { requiredKeys: [] });
    }

    const ajv = new Ajv({
      strict: false,
      useDefaults: true,
      validateSchema: false,
      code: { optimize: false },
    });
    const seen = { compatible: 0, accepted: 0 };
    const edits = fc.array(fc.tuple(fc.nat(50), fc.nat(7), any), { minLength: 1, maxLength: 2 });
    fc.assert(
      fc.property(parameters, edits, (drawn, steps) => {
        const old = JSON.parse(
          JSON.stringify({ ...drawn, definitions: { shared: { type: 'number', maximum: 2 } } }),
        );
        const now = steps.reduce(edited, old);
        if (
          JSON.stringify(old) === JSON.stringify(now) ||
          breaks({ inputSchema: old }, { inputSchema: now }).length > 0
        )
          return;
        seen.compatible++;
        const [before, after] = [old, now].map((schema) => ajv.compile(schema));
        for (const text of new Set(
          fc.sample(samplesOf(old), { seed: 15, numRuns: 120 }).map((value) => JSON.stringify(value)),
        )) {
          if (!before(JSON.parse(text))) continue;
          seen.accepted++;
          assert.ok(after(JSON.parse(text)), `${JSON.stringify(old)}\n${JSON.stringify(now)}\n${text}`);
        }
      }),
      { seed: 15, numRuns: 1000, endOnFailure: true },
    );
    assert.ok(seen.compatible > 200 && seen.accepted > 1000, JSON.stringify(seen));
  });
});
