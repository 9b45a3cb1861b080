import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { tool } from '../language/setup';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

describe('toolcrib check', () => {
  it('prints a code frame, or JSON, and fails on an error without running anything', async () => {
    const text = "{ description: '文本', type: 'int' }";
    const root = makeFolder({
      'a/demo.tool.js': `require('fs').writeFileSync('ran', '');\n${tool({ text })}`,
    });
    const cli = commandLine(root);
    const [people, json] = await Promise.all([cli.run(['check']), cli.json(['check', 'a'])]);
    const message = '"int" is not a JSON Schema type. Did you mean "integer"?';
    assert.deepEqual(people.stdout.split('\n'), [
      `a/demo.tool.js:7:77: error [invalid-schema] ${message}`,
      `  7 |     return { type: 'object', properties: { text: ${text} } };`,
      `    | ${' '.repeat(78)}^^^^^`,
      '',
      '1 error.',
      '',
    ]);
    const range = { line: 7, column: 77, endLine: 7, endColumn: 82 };
    assert.deepEqual(json.document, {
      findings: [{ file: 'a/demo.tool.js', ...range, severity: 'error', code: 'invalid-schema', message }],
    });
    assert.deepEqual([people.code, json.code, fs.readdirSync(root)], [1, 1, ['a']]);
  });

  it('passes with warnings, and fails on a path that leads nowhere', async () => {
    const cli = commandLine(makeFolder({ 'demo.tool.js': tool({ body: 'params.other;' }) }));
    const [warned, missing] = await Promise.all([cli.run(['check']), cli.json(['check', 'gone.js'])]);
    assert.deepEqual([warned.code, missing.code, missing.document.error.code], [0, 1, 'NOT_FOUND']);
  });
});

describe('toolcrib new', () => {
  it('writes each kind, with no finding, and they run', async () => {
    const cli = commandLine(makeFolder());
    const kinds = { tool: '问候', 'eidos-tool': 'delete', action: 'tidy-row', udf: 'word-count' };
    const made = await Promise.all(Object.entries(kinds).map((args) => cli.json(['new', ...args])));
    assert.deepEqual(
      made.flatMap(({ document }) => document.files),
      [
        '.promptx/resource/tool/问候/问候.tool.js',
        '.promptx/resource/tool/问候/问候.manual.md',
        'scripts/delete.ts',
        'scripts/tidy-row.ts',
        'scripts/word-count.ts',
      ],
    );
    assert.deepEqual((await cli.json(['check'])).document, { findings: [] });
    const valueOf = async (...args) => (await cli.json(args)).document.value;
    assert.deepEqual(await valueOf('run', '问候'), { success: true, data: { greeting: 'Hello, world!' } });
    assert.equal(await valueOf('run', 'delete', '--params', '{"name":"Ada"}'), 'Hello, Ada!');
    assert.equal(await valueOf('run', 'word-count', '--params', '["one two three"]'), 3);
  }).timeout(60_000);

  it('writes a zod tool, which installs zod and runs', async () => {
    const cli = commandLine(makeFolder());
    assert.deepEqual((await cli.json(['new', 'zod-tool', 'say-hi'])).document.files, ['tools/say-hi.ts']);
    assert.deepEqual((await cli.json(['check'])).document, { findings: [] });
    assert.deepEqual((await cli.json(['run', 'say-hi'])).document.value, { greeting: 'Hello, world!' });
  }).timeout(120_000);

  it('never overwrites, and leaves nothing behind when it refuses', async () => {
    const manual = '.promptx/resource/tool/mine/mine.manual.md';
    const root = makeFolder({ [manual]: 'kept', 'scripts/old.ts': 'kept', 'x.tool.js': tool() });
    const before = fs.readdirSync(root, { recursive: true });
    const refusals = [
      ['tool', 'mine', /mine\.manual\.md cannot be written: it already exists/],
      ['udf', 'old', /old\.ts already exists/],
      ['action', 'demo', /x\.tool\.js is already named "demo"/],
      ['tool', '../up', /starts with a letter/],
      ['udf', 'select', /SQL keyword/],
    ];
    for (const [kind, name, reason] of refusals) {
      const { code, document } = await commandLine(root).json(['new', kind, name]);
      assert.equal(code, 1);
      assert.match(document.error.message, reason);
    }
    assert.deepEqual(fs.readdirSync(root, { recursive: true }), before);
    assert.equal(fs.readFileSync(path.join(root, manual), 'utf8'), 'kept');
  }).timeout(60_000);
});
