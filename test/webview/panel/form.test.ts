import assert from 'node:assert/strict';
import fc from 'fast-check';
import {
  isPath,
  kindOf,
  propertiesOf,
  shapeOf,
  variantsOf,
} from '../../../src/processes/webview/panel/form/shape';
import {
  paramsOf,
  readText,
  variantFor,
  withProperty,
  writeText,
} from '../../../src/processes/webview/panel/form/entered';

/** Each field as "name:kind", with a star where it is required. */
const fieldsOf = (schema, value) =>
  propertiesOf(shapeOf(schema, schema, value)).map(
    (field) =>
      `${field.name}:${kindOf(shapeOf(field.schema, schema, undefined))}${field.required ? '*' : ''}`,
  );

describe("the panel's form", () => {
  it('follows references, and requires nothing that has a default', () => {
    const schema = {
      $defs: { 'a count': { type: 'integer' } },
      properties: {
        mode: { enum: ['a', 'b'], default: 'a' },
        count: { $ref: '#/$defs/a%20count' },
        note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
        old: { type: 'boolean', required: true },
      },
      required: ['mode', 'count'],
      allOf: [{ required: ['id'] }],
    };
    assert.deepEqual(fieldsOf(schema, {}), [
      'mode:choice',
      'count:number*',
      'note:text',
      'old:choice*',
      'id:json*',
    ]);
  });

  it('applies a condition once what it tests is set', () => {
    const when = (action, then) => ({ if: { properties: { action } }, then });
    const schema = {
      properties: { action: { enum: ['list', 'put', 'move'] }, data: {} },
      allOf: [
        when({ const: 'put' }, { properties: { data: { type: 'array' } }, required: ['data'] }),
        when({ enum: ['move'] }, { properties: { to: { type: 'string' } } }),
      ],
    };
    assert.deepEqual(fieldsOf(schema, {}), ['action:choice', 'data:json']);
    assert.deepEqual(fieldsOf(schema, { action: 'put' }), ['action:choice', 'data:array*']);
    assert.deepEqual(fieldsOf(schema, { action: 'move' }), ['action:choice', 'data:json', 'to:text']);
    schema.properties.action.default = 'put';
    assert.deepEqual(fieldsOf(schema, {}), ['action:choice', 'data:array*']);
  });

  it('finds the variant that a value belongs to', () => {
    const tagged = (kind) => ({ properties: { kind: { const: kind } } });
    const variants = variantsOf({ oneOf: [{ type: 'number' }, tagged('a'), tagged('b')] }, {}, undefined);
    assert.deepEqual(
      [3, { kind: 'a' }, { kind: 'b' }].map((value) => variantFor(variants, {}, value, 1)),
      [0, 1, 2],
    );
    assert.equal(variantFor(variants, {}, undefined, 2), 2);
  });

  it('sends required lists, objects and constants, and no optional field or default', () => {
    const schema = {
      required: ['tags', 'options', 'version', 'name'],
      properties: {
        tags: { type: 'array' },
        options: { type: 'object', properties: { size: { default: 1 } } },
        version: { const: 2 },
        name: { type: 'string' },
        more: { type: 'array', items: { type: 'string' } },
      },
    };
    assert.deepEqual(paramsOf(schema, {}), { tags: [], options: {}, version: 2 });
    assert.deepEqual(paramsOf(schema, { more: [undefined] }).more, ['']);
  });

  it('survives a schema that refers to itself or is malformed', () => {
    assert.deepEqual(
      fieldsOf({ a: { allOf: [{ $ref: '#/a' }] }, $ref: '#/a', properties: 3, required: 'x' }),
      [],
    );
    const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j'];
    const endless = {
      required: names,
      properties: Object.fromEntries(names.map((name) => [name, { $ref: '#' }])),
    };
    assert.deepEqual(Object.keys(paramsOf(endless, {})), names);
    assert.equal(JSON.stringify(withProperty({}, '__proto__', 1)), '{"__proto__":1}');
  });

  it('knows a path by its name', () => {
    const names = ['path', 'filePath', 'output_dir', 'input-files', 'profile', 'xpath', 'direction'];
    assert.deepEqual(
      names.filter((name) => isPath(name, {})),
      names.slice(0, 4),
    );
  });

  it('reads back what it shows', () => {
    const readsBack = (value, kind) =>
      assert.equal(JSON.stringify(readText(writeText(value, kind), kind)), JSON.stringify(value));
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), fc.json()), fc.constantFrom('number', 'json'), readsBack),
      { seed: 1 },
    );
  });
});
