import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { loadValidator } from '../../src/processes/guest/schemas/compiled';
import { compileSchema } from '../../src/schema/compile';
import { Validators } from '../../src/schema/validators';
import { makeFolder } from '../support/folders';

const options = { applyDefaults: true };
const accepts = (schema, value) => loadValidator(compileSchema(schema, options))(value).length === 0;

describe('compileSchema', () => {
  it('takes the draft from $schema, and draft-07 otherwise', () => {
    const tuple = { prefixItems: [{ type: 'string' }] };
    assert.equal(accepts(tuple, [1]), true);
    assert.equal(accepts({ ...tuple, $schema: 'https://json-schema.org/draft/2020-12/schema' }, [1]), false);
    const closed = { $schema: 'https://json-schema.org/draft/2019-09/schema', unevaluatedProperties: false };
    assert.equal(accepts(closed, { a: 1 }), false);
    const old = {
      $schema: 'http://json-schema.org/draft-04/schema#',
      id: 'old',
      minimum: 1,
      exclusiveMinimum: true,
    };
    assert.deepEqual([accepts(old, 1), accepts(old, 2)], [false, true]);
  });

  it('leaves the schema, and properties named like keywords, as they are', () => {
    const schema = { $async: true, properties: { id: { type: 'string' } } };
    assert.equal(accepts(schema, { id: 1 }), false);
    assert.equal(schema.$async, true);
  });

  it('follows a schema that refers to itself', () => {
    const tree = { type: 'object', properties: { child: { $ref: '#' } } };
    assert.deepEqual(
      [accepts(tree, { child: { child: {} } }), accepts(tree, { child: { child: 1 } })],
      [true, false],
    );
  });

  it('takes `required: true` on a property as draft-03 meant it', () => {
    const schema = { properties: { a: { required: true }, b: { required: false } } };
    assert.deepEqual([accepts(schema, { a: 1 }), accepts(schema, { b: 1 })], [true, false]);
  });

  it('runs no pattern, not even against the names of properties', () => {
    const endless = '^(a+)+$';
    const bait = `${'a'.repeat(80)}!`;
    const schema = {
      properties: { [bait]: { pattern: endless, default: bait } },
      patternProperties: { [endless]: { type: 'string' } },
    };
    assert.ok(compileSchema(schema, options).includes(endless));
  });

  for (const [schema, message] of [
    [{ properties: { n: { type: 'int' } } }, /properties\.n\.type is "int".*did you mean "integer"/],
    [{ pattern: '(' }, /Invalid regular expression/],
    [{ $ref: '#/definitions/gone' }, /#\/definitions\/gone/],
    [{ required: 'name' }, /required must be array/],
  ]) {
    it(`refuses ${JSON.stringify(schema)}`, () => {
      assert.throws(() => compileSchema(schema, options), { code: 'INVALID_SCRIPT', message });
    });
  }
});

describe('Validators', () => {
  const schema = { properties: { n: { default: 1 } } };

  it('stores code once per schema and option, and repairs a damaged entry', async () => {
    const cache = makeFolder();
    const folder = path.join(cache, 'validators');
    const code = await new Validators(cache).codeFor(schema, options);
    const file = path.join(folder, fs.readdirSync(folder)[0]);
    const { ino } = fs.statSync(file);
    assert.equal(await new Validators(cache).codeFor(structuredClone(schema), options), code);
    assert.equal(fs.statSync(file).ino, ino);
    fs.truncateSync(file, 100);
    assert.equal(await new Validators(cache).codeFor(schema, options), code);
    assert.notEqual(await new Validators(cache).codeFor(schema, { applyDefaults: false }), code);
  });

  it('works where nothing can be stored', async () => {
    const cache = path.join(makeFolder({ file: '' }), 'file');
    assert.equal(await new Validators(cache).codeFor(schema, options), compileSchema(schema, options));
  });
});
