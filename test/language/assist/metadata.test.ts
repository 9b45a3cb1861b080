import assert from 'node:assert/strict';
import path from 'node:path';
import { fullFormats } from 'ajv-formats/dist/formats';
import fc from 'fast-check';
import { completionsAt } from '../../../src/language/assist/completion';
import { explanationAt, functionNamedAt } from '../../../src/language/assist/explanation';
import { referencesIn } from '../../../src/language/assist/references';
import { readScript } from '../../formats/setup';
import { makeFolder } from '../../support/folders';
import { eidos, promptx } from './sources';

const FILE = path.resolve('forecast.tool.ts');
const at = (marked, file = FILE) => [file, marked.replace('‸', ''), marked.indexOf('‸')];
const labels = (marked) => completionsAt(...at(marked)).map(({ label }) => label);
const inSchema = (schema) => promptx('', { schema });
const inProperty = (line) => inSchema(`{\n  properties: {\n    ${line}\n  },\n}`);
const ACTION = eidos('export function forecast() {}\nconst helper = () => {};\nconst limit = 1;', {
  type: 'action',
});

/** The cursor's line after accepting a completion. */
function accepted(marked, label) {
  const [, text, offset] = at(marked);
  const { start, end, snippet } = completionsAt(FILE, text, offset).find((one) => one.label === label);
  const line = text.slice(0, offset).split('\n').length - 1;
  return (text.slice(0, start) + snippet + text.slice(end)).split('\n')[line].trim();
}

describe('completion in metadata', () => {
  it('offers the fields that are not there yet', () => {
    assert.deepEqual(labels(ACTION.replace('funcName', '‸\n  funcName')), ['environment', 'permissions']);
    assert.deepEqual(labels(ACTION.replace("{ name: 'forecast'", '$&, ‸')), ['description', 'tableId']);
    assert.deepEqual(labels(ACTION.replace(/action: .*/, 'a‸')), ['action', 'environment', 'permissions']);
    assert.deepEqual(labels(promptx('').replace("id: 'forecast',", '$& permissions: { run: true, ‸ },')), [
      ...['read', 'write', 'net', 'build'],
    ]);
    assert.deepEqual(labels(inSchema('{ ‸ }')).slice(0, 3), ['parameters', 'environment', 'type']);
    assert.deepEqual(labels(inSchema('{ parameters: {}, ‸ }')), ['environment']);
  });

  it('offers keywords in every schema, through constants, and not where names are the author’s', () => {
    for (const schema of [
      '{ items: { ‸ } }',
      '{ anyOf: [{ ‸ }] }',
      '{ environment: { $defs: { a: { ‸ } } } }',
    ]) {
      assert.ok(labels(inSchema(schema)).includes('minLength'), schema);
    }
    assert.ok(labels(`const ZIP = { ‸ };\n${inProperty('zip: ZIP')}`).includes('pattern'));
    for (const line of ['‸', 'a: { default: { ‸ } }', "a: { description: '‸' }", 'a: { /* ‸ */ }', '// ‸']) {
      assert.deepEqual(labels(inProperty(line)), [], line);
    }
    assert.deepEqual(labels(promptx("return { type: '‸' };")), []);
    assert.deepEqual(labels("export const meta = { title: 'Story', type: '‸' };"), []);
  });

  it('offers types, formats, properties, functions and the manual', () => {
    assert.equal(labels(inProperty("a: { type: '‸' }")).length, 7);
    assert.ok(!labels(inProperty("a: { type: ['null', ‸] }")).includes('null'));
    const formats = labels(inProperty("a: { format: '‸' }"));
    assert.ok(formats.includes('date-time') && formats.every((format) => format in fullFormats));
    assert.deepEqual(labels(inSchema("{ properties: { a: {}, 'b c': {} }, required: ['a', '‸'] }")), ['b c']);
    assert.deepEqual(labels(ACTION.replace("funcName: 'forecast'", "funcName: '‸'")), ['forecast', 'helper']);
    assert.deepEqual(labels(ACTION.replace("'action'", "'‸'")), [
      'tool',
      'action',
      'tableAction',
      'udf',
      'validator',
      'event',
      'field',
      'trigger',
    ]);
    assert.deepEqual(labels(promptx('').replace('@manual://forecast', '@‸')), ['@manual://forecast']);
  });

  it('repairs what has yet to be typed, and keeps the quotes', () => {
    for (const [typed, label, result] of [
      ['a: { ty‸ },', 'type', "a: { type: '$0' },"],
      ['a: { ty‸pe: 1 },', 'title', 'a: { title: 1 },'],
      ['a: { "ty‸" },', 'type', 'a: { "type": "$0" },'],
      ['a: { $r‸ },', '$ref', "a: { \\$ref: '$0' },"],
      ['a: { type: ‸ },', 'string', "a: { type: 'string' },"],
      ['a: { type: "st‸r" },', 'string', 'a: { type: "string" },'],
      ["a: { type: 'st‸ },", 'string', "a: { type: 'string' },"],
      ["'城市🌏': { format: 'date-‸", 'date-time', "'城市🌏': { format: 'date-time'"],
      ["a: { title: 'it\\'s // {'\n desc‸\n type: 'string' }", 'examples', undefined],
      ["a: {\n desc‸\n type: 'string' }", 'description', "description: '$0'"],
    ]) {
      for (const lineEnd of ['\n', '\r\n']) {
        const marked = inProperty(typed).replaceAll('\n', lineEnd);
        if (result) assert.equal(accepted(marked, label), result, typed);
        else assert.ok(labels(marked).includes(label), typed);
      }
    }
    assert.equal(accepted(inProperty('a: { ty‸ }').replaceAll("'", '"'), 'type'), 'a: { type: "$0" }');
    assert.ok(labels(promptx('params.', { schema: '{ ‸ }' })).includes('type'));
  });

  it('never throws on cut text, and replaces only text around the cursor', () => {
    const cuts = fc.tuple(
      fc.constantFrom(promptx('return 1;'), eidos('function forecast() {}')),
      fc.nat(400),
      fc.nat(12),
    );
    const property = fc.property(cuts, ([whole, offset, length]) => {
      const text = whole.slice(0, offset) + whole.slice(offset + length);
      const cursor = Math.min(offset, text.length);
      const spans = [...completionsAt(FILE, text, cursor), explanationAt(FILE, text, cursor) ?? []].flat();
      return spans.every(
        ({ start, end }) => 0 <= start && start <= cursor && cursor <= end && end <= text.length,
      );
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('hover and navigation in metadata', () => {
  const explained = (marked) => explanationAt(...at(marked));

  it('explains keywords and values, but not a property that is named like one', () => {
    assert.match(explained(inProperty('a: { min‸Length: 1 }')).doc, /fewest characters/);
    assert.match(explained(inProperty("a: { type: 'int‸eger' }")).doc, /whole number/);
    assert.equal(explained(inProperty('ty‸pe: {}')), undefined);
    assert.equal(explained(inProperty("a: { constr‸uctor: 1, type: 'toString' }")), undefined);
  });

  it('names a dependency, however it is declared', () => {
    const named = (declared) => {
      const { dependency, isBuiltin } = explained(promptx('').replace("{ clouds: '^1.0.0' }", declared));
      return [dependency, isBuiltin];
    };
    assert.deepEqual(named("{ clo‸uds: '1' }"), ['clouds', false]);
    assert.deepEqual(named("['@sky/clouds@^‸1']"), ['@sky/clouds', false]);
    assert.deepEqual(named("{ fs: 'built‸in' }"), ['fs', true]);
  });

  it('leads from funcName to its function', () => {
    const { from, to } = functionNamedAt(...at(ACTION.replace("funcName: 'fore", '$&‸')));
    assert.equal(ACTION.slice(from.start - 11, from.end), "funcName: 'forecast");
    assert.equal(ACTION.slice(to.start - 9, to.end), 'function forecast');
    assert.equal(functionNamedAt(...at(ACTION.replace("{ name: 'fore", '$&‸'))), undefined);
  });

  it('links the references of scripts and manuals that lead somewhere', () => {
    const root = makeFolder({ 'a/forecast.manual.md': '', 'b/天气.manual.md': '' });
    const scripts = [readScript(path.join(root, 'a', 'forecast.tool.js'), promptx(''))];
    const text =
      'See @tool://forecast. Or @manual://forecast, @manual://天气, @tool://gone, @manual://../a/forecast';
    const links = (file) =>
      referencesIn(path.join(root, file), text, scripts).map(({ start, end, target }) => [
        text.slice(start, end),
        path.basename(target),
      ]);
    assert.deepEqual(links('b/天气.manual.md'), [
      ['@tool://forecast', 'forecast.tool.js'],
      ['@manual://forecast', 'forecast.manual.md'],
      ['@manual://天气', '天气.manual.md'],
    ]);
    assert.deepEqual(links('b/other.js'), []);
  });
});
