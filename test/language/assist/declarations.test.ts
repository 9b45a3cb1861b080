import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { writeDeclarations } from '../../../src/language/assist/declarations';
import { typeOfSchema } from '../../../src/language/assist/schema-type';
import { readScript } from '../../formats/setup';
import { makeFolder } from '../../support/folders';
import { eidos, promptx } from './sources';

const typeOf = (schema) => typeOfSchema(schema).replace(/\s+/g, ' ');
const [STRING, NUMBER] = [{ type: 'string' }, { type: 'integer' }];

describe('the type of a schema', () => {
  it('follows what the validator lets through', () => {
    for (const [schema, type] of [
      [undefined, 'any'],
      [{ type: 'int' }, 'any'],
      [{ type: ['string', 'null'] }, 'string | null'],
      [{ ...NUMBER, nullable: true }, 'number | null'],
      [{ type: 'array', items: { enum: ['a"', 1] } }, '("a\\"" | 1)[]'],
      [{ type: 'array', items: [STRING, NUMBER] }, '[string, number, ...any[]]'],
      [{ type: 'object', additionalProperties: NUMBER }, 'Record<string, number>'],
      [{ oneOf: [STRING, { const: false }] }, 'string | false'],
      [{ allOf: [STRING, { minLength: 1 }] }, '(string)'],
      [{ properties: { a: STRING, 'b-c': { ...NUMBER, required: true } } }, '{ a?: string; "b-c": number; }'],
      [{ properties: { a: STRING }, additionalProperties: true }, '{ a?: string; [name: string]: any; }'],
      [{ properties: { a: { $ref: '#/$defs/a~1b' } }, $defs: { 'a/b': NUMBER } }, '{ a?: number; }'],
      [{ properties: { a: { $ref: '#/$defs/a%20b' } }, $defs: { 'a b': NUMBER } }, '{ a?: number; }'],
      [{ properties: { next: { $ref: '#' }, far: { $ref: 'other.json#' } } }, '{ next?: any; far?: any; }'],
      [
        {
          type: 'object',
          allOf: [{ properties: { a: STRING }, required: ['a'] }],
          then: { properties: { a: { const: 'x' }, b: NUMBER }, required: ['b'] },
        },
        '{ a: string; b?: number; }',
      ],
    ]) {
      assert.equal(typeOf(schema), type);
    }
  });

  it('keeps a description inside its comment', () => {
    const schema = { properties: { a: { description: 'src/**/*.js', default: '*/' } } };
    assert.equal(typeOf(schema), '{ /** src/**\\/*.js @default "*\\/" */ a: any; }');
  });

  it('stays small where references multiply', () => {
    const level = (n) => ({
      properties: { a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } },
    });
    const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, level(n)]));
    assert.ok(typeOfSchema({ $ref: '#/$defs/0', $defs }).length < 1e6);
  });
});

describe('the declaration file', () => {
  const FILES = {
    'forecast.tool.js': `/** @type {Toolcrib.Tool<Toolcrib.Params<'forecast'>>} */
${promptx("await loadModule('clouds'); this.api.logger.info(params.city, context.signal); params.citty;")}`,
    'mark.ts': eidos(
      `import { speed } from 'winds';
      export const forecast = (row: Toolcrib.Row, { tableId, rowId }: Toolcrib.ActionContext) =>
        eidos.space.table(tableId).rows.updat(rowId, { speed: speed(row) });`,
      { type: 'action' },
    ).replace('\n};', '\n} satisfies Toolcrib.Meta;'),
  };

  it('gives tsc the types, so that it finds only the real mistakes', async () => {
    const root = makeFolder(FILES);
    const scripts = Object.entries(FILES).map(([name, text]) => readScript(path.join(root, name), text));
    const file = await writeDeclarations(root, scripts);
    const options = {
      strict: true,
      checkJs: true,
      allowJs: true,
      noEmit: true,
      skipDefaultLibCheck: true,
      types: [],
    };
    const program = ts.createProgram([file, ...scripts.map((script) => script.file)], {
      ...options,
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.Preserve,
    });
    const marked = ts
      .getPreEmitDiagnostics(program)
      .map((one) => one.file.text.substr(one.start, one.length));
    assert.deepEqual(marked, ['citty', 'updat']);
    assert.ok(!fs.readFileSync(file, 'utf8').includes(root));
  });

  it('replaces only a file that it wrote', async () => {
    const root = makeFolder();
    const file = await writeDeclarations(root, []);
    await writeDeclarations(root, [readScript(path.join(root, 'a.tool.js'), promptx(''))]);
    assert.match(fs.readFileSync(file, 'utf8'), /"forecast": \{/);
    fs.writeFileSync(file, 'declare const mine: 1;');
    await assert.rejects(writeDeclarations(root, []), { code: 'INVALID_DATA', message: /did not write it/ });
    assert.equal(fs.readFileSync(file, 'utf8'), 'declare const mine: 1;');
  });
});
