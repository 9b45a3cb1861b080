import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import fc from 'fast-check';
import schema from '../../media/cases.schema.json';
import { comparable, differences, differingPaths } from '../../src/cases/compare';
import { readCases } from '../../src/cases/file';
import { parseCases } from '../../src/cases/parse';
import { collapse, expand } from '../../src/cases/placeholders';
import { saveCase } from '../../src/cases/save';
import { Workspace } from '../../src/workspace';
import { tool } from '../run/setup';
import { makeFolder } from '../support/folders';

const SEEDED = { seed: 7, numRuns: 300 };
const file = (item) => ({ version: 1, cases: [{ name: 'a', ...item }] });

describe('a case file', () => {
  const fitsSchema = new Ajv({ strict: false }).compile(schema);

  it('is refused by its reader and its JSON Schema alike, with the cause', () => {
    const good = file({ params: [1], expect: { match: {} }, dryRun: true, env: { A: '1' }, ignore: ['a.b'] });
    assert.ok(fitsSchema(good));
    assert.equal(parseCases('f', JSON.stringify(good, undefined, 1))[0].line, 4);
    for (const [data, message] of [
      [[], /one object/],
      [{ cases: [] }, /"version" must be 1/],
      [file({ expected: {} }), /Did you mean "expect"/],
      [file({ name: ' ' }), /needs a "name"/],
      [file({ expect: { value: 1, error: 'X' } }), /exactly one/],
      [file({ expect: { error: 1 } }), /must be a code/],
      [file({ env: { A: 1 } }), /in quotes/],
      [file({ ignore: 'a' }), /must list paths/],
    ]) {
      assert.throws(() => parseCases('f', JSON.stringify(data)), message);
      assert.equal(fitsSchema(data), false);
    }
  });

  it('names the line of broken JSON and of a repeated key, and refuses endless nesting', () => {
    assert.throws(() => parseCases('f', '{\r\n"version": 1\r\n"cases": []}'), /Line 3.*comma expected/);
    assert.throws(() => parseCases('f', '{"version":1,"cases":[],\n"cases":[]}'), /Line 2.*twice/);
    assert.throws(() => parseCases('f', '['.repeat(100_000)), { code: 'TOO_LARGE' });
  });
});

describe('comparing results', () => {
  it('passes any two values once their differing paths are ignored', () => {
    const value = fc.jsonValue({ maxDepth: 3 });
    const pair = fc.dictionary(fc.string(), fc.tuple(value, value));
    fc.assert(
      fc.property(pair, (sides) => {
        const [a, b] = [0, 1].map((at) =>
          Object.fromEntries(Object.entries(sides).map(([k, v]) => [k, v[at]])),
        );
        assert.deepEqual([...differences(a, comparable(a, b, { ignore: differingPaths(a, b) }))], []);
      }),
      SEEDED,
    );
  });

  it('names a field that differs in every item once', () => {
    const result = (n) => ({ 'a.b': n, items: [{ id: n, same: 1 }, { id: n }] });
    assert.deepEqual(differingPaths(result(1), result(2)), ['["a.b"]', 'items[*].id']);
  });

  it('turns whole folders into placeholders and back', () => {
    const places = { workspace: '/w/app', tmp: '/t' };
    assert.deepEqual(collapse(['/w/app/a', '/w/app-2', '/old/w/app'], places), [
      '${workspace}/a',
      '/w/app-2',
      '/old/w/app',
    ]);
    const text = fc.array(fc.constantFrom('/w/app', '/t', '$', '${tmp}', '${$}', '{tmp}', '/', 'x', ' '));
    fc.assert(
      fc.property(text, (parts) => expand(collapse(parts.join(''), places), places) === parts.join('')),
      SEEDED,
    );
  });
});

describe('saving a case', () => {
  it('makes paths relative, keeps secrets out, replaces a namesake and loses no concurrent save', async () => {
    const root = makeFolder({ 'a.tool.js': tool('return 1;') });
    const workspace = new Workspace({
      root,
      home: makeFolder(),
      secretsOf: async () => ({ PIN: 'hunter22' }),
    });
    const { script } = await workspace.catalog.resolve('a');
    const save = (name, params, value, more) =>
      saveCase(workspace, script, { name, params, outcome: { ok: true, value }, ...more });
    await Promise.all([save('one', {}, 0), save('two', {}, 2)]);
    const env = { MODE: 'x', API_KEY: 'abcdef' };
    const saved = await save('one', { in: path.join(root, 'x.csv') }, { url: 'k=hunter22' }, { env });
    assert.equal(saved.file, path.join(root, 'a.tool.cases.json'));
    await assert.rejects(save('three', { pin: 'hunter22' }, 1), /params\.pin holds a secret/);
    await assert.rejects(save('four', {}, 'x'.repeat(5 << 20)), { code: 'TOO_LARGE' });
    assert.equal(readCases(saved.file).length, 2);
    assert.deepEqual(JSON.parse(fs.readFileSync(saved.file, 'utf8')).cases[0], {
      name: 'one',
      params: { in: '${workspace}/x.csv' },
      env: { MODE: 'x' },
      expect: { value: { url: 'k=••••••' } },
      ignore: ['url'],
    });
    await workspace.close();
  });
});
