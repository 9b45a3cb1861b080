import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { applyEdits, SEVERITY_OF } from '../../src/authoring/findings';
import { MAX_FINDINGS_PER_FILE } from '../../src/language/inspect';
import { TEMPLATES } from '../../src/formats';
import { checkerFor, marked, script, tool, WAYS_TO_SAVE } from './setup';

const PROJECT = path.join(__dirname, '..', '..');
const placesOf = (findings) =>
  findings.map(({ file, line, column, code }) => `${file}:${line}:${column} ${code}`);

describe('Checker.check', () => {
  it('puts duplicate-name on both files, each pointing to the other', async () => {
    const { checker } = checkerFor({ 'a.tool.js': tool(), 'b/b.tool.js': tool(), 'c.ts': script() });
    const findings = await checker.check();
    assert.deepEqual(placesOf(findings), [
      'a.tool.js:3:18 duplicate-name',
      'b/b.tool.js:3:18 duplicate-name',
    ]);
    assert.deepEqual(
      findings.map(({ endColumn, related }) => [endColumn, related[0].file]),
      [
        [24, 'b/b.tool.js'],
        [24, 'a.tool.js'],
      ],
    );
    assert.deepEqual(await checker.check(['a.tool.js']), [findings[0]]);
  });

  it('places duplicate-name exactly with CRLF, tabs, Chinese and emoji', async () => {
    const sources = {
      '甲.tool.js': tool({ metadata: "{ description: '演示 😀', name: '别名', id: «'称重😀'» }" }),
      '乙 😀/b.ts': `// 说明\n\n${script({ type: "type: 'action'", section: "action: { description: '😀', name: «'称重😀'» }" })}`,
      '丙.tool.js': tool({ metadata: "{ description: 'D', name: '称重😀', id: '称重' }" }),
    };
    for (const save of WAYS_TO_SAVE) {
      const files = Object.fromEntries(
        Object.entries(sources).map(([file, source]) => [file, save(source).replace(/[«»]/g, '')]),
      );
      const findings = await checkerFor(files).checker.check();
      for (const [file, source] of Object.entries(sources))
        assert.equal(
          marked(
            files[file],
            findings.filter((found) => found.file === file),
          ),
          save(source),
        );
      assert.deepEqual(
        findings.map(({ code, related }) => [code, related.map(({ file, line }) => `${file}:${line}`)]),
        [
          ['duplicate-name', ['甲.tool.js:1']],
          ['duplicate-name', ['乙 😀/b.ts:3']],
        ],
      );
    }
  });

  it('places not-a-script at the start with CRLF, tabs, Chinese and emoji', async () => {
    for (const save of WAYS_TO_SAVE) {
      const plain = save("export const meta = {\n  title: '标题 😀',\n};\n");
      const { checker } = checkerFor({ '普通 😀.ts': plain, '脚本 😀.ts': save(script()) });
      const findings = await checker.check(['普通 😀.ts', '脚本 😀.ts']);
      assert.deepEqual(placesOf(findings), ['普通 😀.ts:1:1 not-a-script']);
      assert.equal(marked(plain, findings), `«»${plain}`);
    }
  });

  it('says not-a-script only of a file that was named, and skips what git ignores unless it is named', async () => {
    const { checker } = checkerFor({
      '.gitignore': 'out',
      'out/x.ts': script({ head: 'const meta' }),
      'src/plain.js': 'const x = 1;',
      'src/doc.ts': script({ type: "type: 'docAction'" }),
    });
    for (const paths of [[], ['src'], ['src', 'src/doc.ts']])
      assert.deepEqual(placesOf(await checker.check(paths)), ['src/doc.ts:2:9 unsupported-kind']);
    assert.deepEqual(placesOf(await checker.check(['src/plain.js', 'out/x.ts'])), [
      'out/x.ts:1:7 meta-not-exported',
      'src/plain.js:1:1 not-a-script',
    ]);
    await assert.rejects(checker.check(['gone.js']), { code: 'NOT_FOUND' });
  });

  it('gives the same places with a byte-order mark and in UTF-16', async () => {
    const text = script({ head: 'const meta' });
    for (const bytes of [`\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, 'utf16le')])
      assert.deepEqual(placesOf(await checkerFor({ '我的 脚本.ts': bytes }).checker.check()), [
        '我的 脚本.ts:1:7 meta-not-exported',
      ]);
  });

  it('refuses a file that is too large, and keeps errors where findings are too many', async () => {
    const many = tool({ body: 'params.other;\n'.repeat(2000) });
    const { checker } = checkerFor({
      'big.tool.js': tool() + ' '.repeat(3 << 20),
      'many.tool.js': many.replace("'string'", "'int'"),
    });
    const [big, ...rest] = await checker.check();
    assert.match(big.message, /larger than the 2 MiB/);
    assert.equal(rest.length, MAX_FINDINGS_PER_FILE);
    assert.equal(rest.filter(({ severity }) => severity === 'error').length, 1);
  });

  it("finds nothing in the project's examples", async () => {
    assert.deepEqual(await checkerFor().checker.check([path.join(PROJECT, 'examples')]), []);
  });
});

describe('docs/rules.md', () => {
  const sections = fs
    .readFileSync(path.join(PROJECT, 'docs', 'rules.md'), 'utf8')
    .split(/^## /m)
    .slice(1);
  const codeOf = (section) => section.split(/\s/, 1)[0];
  const double = script({ section: "udf: { name: 'double' }" });

  const locked = {
    for: ['count.tool.js'],
    dependencies: { lodash: { range: '^4.17.21', version: '4.17.21' } },
    packages: { 'lodash@4.17.21': { integrity: 'sha512-AAAA' } },
  };
  const lockfileFor = (section, isFresh) =>
    codeOf(section) === 'stale-lock' && {
      'toolcrib.lock': JSON.stringify({ version: 1, entries: isFresh ? [locked] : [] }),
    };

  it('has every rule', () => assert.deepEqual(sections.map(codeOf), Object.keys(SEVERITY_OF)));

  for (const section of sections) {
    it(`has a wrong and a right example of ${codeOf(section)}`, async () => {
      const [wrong, right] = [...section.matchAll(/```\w+\n(\/\/ (\S+)\n.*?)```/gs)];
      const check = ([, text, file], more) =>
        checkerFor({ [file]: text, 'double.ts': double, ...more }).checker.check([file]);
      const [found, ...others] = await check(wrong, lockfileFor(section, false));
      assert.deepEqual([found.code, others], [codeOf(section), []]);
      assert.ok(
        section.includes(`\n\n${{ error: 'Error', warning: 'Warning', info: 'Note' }[found.severity]}. `),
      );
      assert.equal(found.fixes.length > 0, section.includes('Quick fix:'));
      assert.deepEqual(await check(right, { 'shout.manual.md': '', ...lockfileFor(section, true) }), []);
    });
  }
});

describe('a cut or mutated script', () => {
  const example = (file) => [
    path.basename(file),
    fs.readFileSync(path.join(PROJECT, 'examples', file), 'utf8'),
  ];
  const sources = [
    ...['slugify/slugify.tool.js', 'csv-profile/csv-profile.tool.js', 'text-diff.ts'].map(example),
    ...TEMPLATES.map(({ file, text, hasManual }) => [
      path.basename(file('a')),
      hasManual ? text('a') : text('a').replaceAll('\n', '\r\n'),
    ]),
  ];
  const pieces = [
    '',
    '',
    'x',
    '{',
    '}',
    ',',
    "'",
    '`',
    '...',
    '\n',
    '😀',
    '\u2028',
    'null',
    '[]',
    '{}',
    '5',
    "'int'",
    'this',
    '/*',
  ];
  const mutation = fc.record({
    at: fc.nat(),
    tokens: fc.constantFrom(0, 1, 1, 1, 2, 4, 30, 9999),
    text: fc.constantFrom(...pieces),
  });
  const TOKEN = /'[^'\n]*'|\w+|\S/gu;

  function mutate(source, { at, tokens, text }) {
    const starts = [...source.matchAll(TOKEN)].map(({ index }) => index);
    const first = at % (starts.length || 1);
    return applyEdits(source, [
      { start: starts[first] ?? 0, end: starts[first + tokens] ?? source.length, text },
    ]);
  }

  it('never makes the checker throw, has its ranges inside the file, and has fixes that parse', () => {
    const { checker } = checkerFor();
    const isBroken = (findings) => findings.some(({ code }) => code === 'syntax');
    const holds = ([file, source], mutations) => {
      const text = mutations.reduce(mutate, source);
      const lines = text.split(/\r\n?|\n/);
      const findings = checker.checkText(file, text);
      for (const { line, column, endLine, endColumn, fixes } of findings) {
        assert.ok(line >= 1 && column >= 1 && endLine === line && endColumn >= column);
        assert.ok(endColumn <= lines[endLine - 1].length + 1);
        for (const { edits } of fixes) {
          assert.ok(edits.every(({ start, end }) => start >= 0 && start <= end && end <= text.length));
          const fixed = applyEdits(text, edits);
          assert.ok(isBroken(findings) || !isBroken(checker.checkText(file, fixed)), fixed);
        }
      }
    };
    const mutations = fc.array(mutation, { minLength: 1, maxLength: 2 });
    fc.assert(fc.property(fc.constantFrom(...sources), mutations, holds), { seed: 3, numRuns: 2000 });
  }).timeout(60_000);
});
