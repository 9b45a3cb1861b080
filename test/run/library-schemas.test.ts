import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Checker } from '../../src/language/check';
import { Workspace } from '../../src/workspace';
import { makeFolder, writeFiles } from '../support/folders';
import { assertFails, valueOf } from './setup';

const INSTALLED = path.join(__dirname, '../../node_modules');

function copyPackage(name, root) {
  const filter = (file) => !/\.(ts|cts|mts|map|md)$/.test(file);
  fs.cpSync(path.join(INSTALLED, name), path.join(root, 'node_modules', name), { recursive: true, filter });
  const { dependencies = {} } = require(path.join(INSTALLED, name, 'package.json'));
  for (const needed of Object.keys(dependencies)) copyPackage(needed, root);
}

const promptx = (imports, schema) => `${imports}
export default {
  getMetadata() { return { description: 'A test.' }; },
  getSchema() { return ${schema}; },
  execute(params) { return params; },
};`;

const eidos = (imports, input, output = 'undefined') => `${imports}
export const meta = { type: 'tool', funcName: 'main', tool: {
  name: 'main', description: 'A test.', inputJSONSchema: ${input}, outputJSONSchema: ${output} } };
export function main(params) { return params; }`;

const from = (specifier) => `import * as z from '${specifier}';`;
const ZOD_FIELDS = `{
  city: z.string().refine(async (city) => city !== 'x', 'No such city').describe('Where.').transform((city) => city.toUpperCase()),
  days: z.number().min(1).default(3),
}`;
const VALIBOT_FIELDS = `{
  city: z.pipe(z.string(), z.description('Where.'), z.check((city) => city !== 'x', 'No such city'), z.transform((city) => city.toUpperCase())),
  days: z.optional(z.pipe(z.number(), z.minValue(1)), 3),
}`;

/** Each says the same: a described, refined and transformed `city`, and `days` from 1 with a default. */
const SCHEMAS = {
  'zod 4': [from('zod'), `z.object(${ZOD_FIELDS})`],
  'a raw zod 4 shape': [from('zod'), ZOD_FIELDS],
  'zod 3': [from('zod3'), `z.object(${ZOD_FIELDS})`],
  'a raw zod 3 shape': [from('zod3'), ZOD_FIELDS],
  'the first zod 4': [from('zod3/v4'), `z.object(${ZOD_FIELDS})`],
  'zod/mini': [
    from('zod/mini'),
    `z.object({
      city: z.pipe(z.string().check(z.describe('Where.'), z.refine((city) => city !== 'x', 'No such city')), z.transform((city) => city.toUpperCase())),
      days: z._default(z.number().check(z.gte(1)), 3),
    })`,
  ],
  valibot: [from('valibot'), `z.object(${VALIBOT_FIELDS})`],
  'a raw valibot shape': [from('valibot'), VALIBOT_FIELDS],
  arktype: [
    "import { type } from 'arktype';",
    `type({
      city: type('string').describe('Where.').narrow((city, context) => city !== 'x' || context.reject({ message: 'No such city' })).pipe((city) => city.toUpperCase()),
      days: 'number >= 1 = 3',
    })`,
  ],
};

describe('schemas from libraries', () => {
  let workspace;
  let count = 0;
  before(() => {
    const root = makeFolder();
    for (const name of ['zod', 'zod3', 'valibot', 'arktype']) copyPackage(name, root);
    workspace = new Workspace({ root, home: makeFolder(), keepWarm: false });
  });
  after(() => workspace.close());

  function write(text) {
    const file = `t${++count}.tool.mjs`;
    writeFiles(workspace.root, { [file]: text });
    return file;
  }

  for (const [library, [imports, schema]] of Object.entries(SCHEMAS)) {
    it(`validates with ${library}, and shows its input side`, async () => {
      const file = write(promptx(imports, `{ parameters: ${schema} }`));
      const { type, properties, required, additionalProperties } = (await workspace.describe(file))
        .inputSchema;
      assert.deepEqual([type, required, additionalProperties], ['object', ['city'], undefined]);
      assert.equal(properties.city.type, 'string');
      if (library !== 'arktype') assert.equal(properties.city.description, 'Where.');
      assert.deepEqual([properties.days.type, properties.days.minimum], ['number', 1]);
      if (library !== 'arktype') assert.equal(properties.days.default, 3);
      assert.deepEqual(valueOf(await workspace.run(file, { city: 'oslo' })), { city: 'OSLO', days: 3 });
      const refused = await workspace.run(file, { city: 'x', days: 0 });
      assertFails(refused, { code: 'INVALID_PARAMS', message: /No such city/ });
      assert.deepEqual(refused.error.problems.map(({ path }) => path).sort(), ['city', 'days']);
    });
  }

  it("takes them for an Eidos tool's input and output", async () => {
    const file = write(eidos(from('zod'), ZOD_FIELDS, 'z.object({ days: z.number().max(5) })'));
    assert.deepEqual((await workspace.describe(file)).outputSchema.required, ['days']);
    assert.deepEqual(valueOf(await workspace.run(file, { city: 'a' })), { city: 'A', days: 3 });
    assertFails(await workspace.run(file, { city: 'a', days: 9 }), {
      code: 'INVALID_RESULT',
      message: /days/,
    });
  });

  it('keeps the references of a recursive field, and takes a date that is coerced', async () => {
    for (const library of ['zod', 'zod3']) {
      const tree = 'const tree = z.lazy(() => z.object({ children: z.array(tree) }));';
      const file = write(promptx(from(library) + tree, '{ tree, at: z.coerce.date().optional() }'));
      const { properties } = (await workspace.describe(file)).inputSchema;
      assert.equal(properties.tree.properties.children.items.$ref, '#/properties/tree');
      assert.equal(properties.at.format, 'date-time');
      const { error } = await workspace.run(file, { tree: { children: [{ children: 1 }] } });
      assert.equal(error.problems[0].path, 'tree.children[0].children');
    }
  });

  it('refuses what has no form in JSON Schema', async () => {
    const other = "{ '~standard': { version: 1, vendor: 'other', validate: (value) => ({ value }) } }";
    for (const [imports, schema, message] of [
      [from('zod'), 'z.object({ at: z.date() })', /cannot be written as JSON Schema: z\.date\(\)/],
      [from('zod3'), 'z.object({ f: z.function() })', /z\.function\(\)/],
      [from('valibot'), 'z.object({ at: z.date() })', /cannot be written as JSON Schema.*date/],
      ['', other, /other does not offer Standard JSON Schema/],
      [from('zod'), "{ type: 'object', properties: { a: z.string() } }", /mixes plain values/],
    ])
      assertFails(await workspace.run(write(promptx(imports, schema))), { code: 'INVALID_SCRIPT', message });
  });

  it('finds nothing wrong with their keys', async () => {
    const shape = '{ max: z.number(), desc: z.string(), properties: z.string(), oneOf: z.string() }';
    const files = [shape, `z.object(${shape})`].flatMap((schema) => [
      write(promptx(from('zod'), `{ parameters: ${schema} }`)),
      write(eidos(from('zod'), schema)),
    ]);
    const findings = await new Checker(workspace).check(files.map((file) => path.join(workspace.root, file)));
    const codes = findings.map(({ code }) => code);
    assert.ok(codes.includes('computed-meta'));
    assert.deepEqual(
      codes.filter((code) => /schema|param|description/.test(code)),
      [],
    );
  });
});
