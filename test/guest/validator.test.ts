import assert from 'node:assert/strict';
import { loadValidator } from '../../src/processes/guest/schemas/compiled';
import { compileSchema } from '../../src/schema/compile';

const validatorOf = (schema, applyDefaults = true) => loadValidator(compileSchema(schema, { applyDefaults }));
const said = (schema, value) => validatorOf(schema)(value).map(({ path, message }) => `${path}: ${message}`);
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });

describe('the validator in a guest', () => {
  it('fills defaults before it checks, and only when asked to', () => {
    const schema = object({ unit: { default: 'cm' } }, { required: ['unit'] });
    const value = {};
    assert.deepEqual(validatorOf(schema)(value), []);
    assert.deepEqual(value, { unit: 'cm' });
    assert.deepEqual(validatorOf(schema, false)({}), [{ path: 'unit', message: 'is required' }]);
  });

  const single = [
    [{ type: 'integer' }, '3', 'must be an integer, but got "3"'],
    [{ type: 'number' }, NaN, 'must be a number, but got NaN'],
    [{ type: ['array', 'null'] }, {}, 'must be an array or null, but got an object'],
    [
      { enum: ['fast', 'slow'] },
      'fsat',
      'must be one of "fast", "slow", but got "fsat" (did you mean "fast"?)',
    ],
    [{ type: 'string', enum: ['a', 'b'] }, 1, 'must be one of "a", "b", but got 1'],
    [{ const: { a: 1 } }, 2, 'must be {"a":1}, but got 2'],
    [{ minimum: 1 }, 0, 'must be at least 1, but got 0'],
    [{ maximum: 5, exclusiveMaximum: true }, 5, 'must be less than 5, but got 5'],
    [{ maxLength: 1 }, '😀😀', 'must have at most 1 character'],
    [{ minItems: 2 }, [1], 'must have at least 2 items, but has 1'],
    [{ uniqueItems: true }, [{}, 1, {}], 'must not repeat an item, but [0] and [2] are equal'],
    [{ pattern: '^[\\w\\_]+$' }, 'a b', 'must match /^[\\w\\_]+$/, but got "a b"'],
    [{ pattern: '^\\p{L}+$' }, 'p{L}', 'must match /^\\p{L}+$/, but got "p{L}"'],
    [{ format: 'email' }, 'ada', 'must be a valid email, but got "ada"'],
    [{ contains: { type: 'string' } }, [1, 2], 'must contain at least 1 valid item(s)'],
    [{ oneOf: [{ type: 'string' }, { type: 'array' }] }, 1, 'must be a string or an array, but got 1'],
    [{ anyOf: [{ type: 'null' }, { type: 'number', minimum: 3 }] }, 1, 'must be at least 3, but got 1'],
    [
      { oneOf: [{ minimum: 0 }, { maximum: 9 }] },
      1,
      'fits more than one of its alternatives, but must fit exactly one',
    ],
    [
      { format: 'password', minLength: 12, pattern: '\\d' },
      'hunter',
      'must have at least 12 characters; must match /\\d/, but got a secret value',
    ],
  ];
  for (const [schema, value, message] of single) {
    it(`says: ${message}`, () =>
      assert.deepEqual(said(object({ x: schema }), { x: value }), [`x: ${message}`]));
  }

  it('accepts what fits awkward but common schemas', () => {
    const schema = object({
      step: { multipleOf: 0.01 },
      word: { pattern: '^\\p{L}+$', format: 'no-such-format', example: 'x' },
      constructor: { type: 'string' },
    });
    assert.deepEqual(said(schema, { step: 0.07, word: '汉字' }), []);
  });

  it('reports every bad parameter by its path', () => {
    const schema = object({ edits: { items: object({ 'a/b': { type: 'string' } }, { required: ['to'] }) } });
    assert.deepEqual(said(schema, { edits: [{ to: 1 }, { 'a/b': 1 }] }), [
      'edits[1].to: is required',
      'edits[1].a/b: must be a string, but got 1',
    ]);
    assert.deepEqual(said(schema, []), [': must be an object, but got an array']);
  });

  it('names the nearest property', () => {
    const schema = object({ colour: {}, size: {} }, { additionalProperties: false });
    assert.deepEqual(said(schema, { color: 1, weight: 2 }), [
      'color: is not a known property (did you mean "colour"?)',
      'weight: is not a known property (known: "colour", "size")',
    ]);
    assert.deepEqual(said(object({ size: {} }, { required: ['size'] }), { szie: 1 }), [
      'size: is required (is "szie" a misspelling of it?)',
    ]);
  });

  it('reports only the branch of if/then that applies', () => {
    const when = (verb, name) => ({
      if: { properties: { verb: { const: verb } } },
      then: { required: [name] },
    });
    const schema = object({}, { required: ['verb'], allOf: [when('put', 'body'), when('move', 'to')] });
    assert.deepEqual(said(schema, { verb: 'move' }), ['to: is required']);
    assert.deepEqual(said(schema, {}), ['verb: is required']);
    assert.deepEqual(said({ ...schema, required: [] }, {}), ['body: is required', 'to: is required']);
  });

  const shape = (kind, name) => object({ kind: { const: kind }, [name]: {} }, { required: [name] });
  const [circle, square] = [shape('circle', 'radius'), shape('square', 'side')];
  const unions = {
    inline: { oneOf: [circle, square] },
    'behind $ref': {
      oneOf: [{ $ref: '#/$defs/circle' }, { $ref: '#/$defs/square' }],
      $defs: { circle, square },
    },
  };
  for (const [name, schema] of Object.entries(unions)) {
    it(`reports only the alternative that was meant, ${name}`, () => {
      assert.deepEqual(said(schema, { kind: 'square' }), ['side: is required']);
      assert.deepEqual(said(schema, { kind: 'cube' }), [
        'kind: must be "circle" or "square", but got "cube"',
      ]);
    });
  }

  it('puts alternatives that are equally likely in one sentence', () => {
    assert.deepEqual(said({ anyOf: [{ required: ['url'] }, { required: ['file'] }] }, {}), [
      ': must fit one alternative: either url is required, or file is required',
    ]);
  });

  it('keeps the list of problems short', () => {
    assert.equal(said({ items: { type: 'string' } }, Array(10_000).fill(0)).length, 50);
  });
});
