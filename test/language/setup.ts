import assert from 'node:assert/strict';
import path from 'node:path';
import { Catalog } from '../../src/catalog/catalog';
import { Checker } from '../../src/language/check';
import { applyEdits } from '../../src/authoring/findings';
import { WorkspaceLock } from '../../src/packages/lock/workspace-lock';
import { makeFolder, writeFiles } from '../support/folders';

const packageOf = (name, manifest) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: '1.2.3', ...manifest }),
  [`node_modules/${name}/index.js`]: 'throw new Error("A check must never run this.");',
});

export const PACKAGES = {
  ...packageOf('chalk', { type: 'module', exports: './index.js' }),
  ...packageOf('import-only', { exports: { import: './index.js' } }),
  ...packageOf('dual', { type: 'module', exports: { import: './index.js', require: './index.cjs' } }),
  'node_modules/dual/index.cjs': '',
};

/** A workspace of `files`, whose scripts all have PACKAGES installed. */
export function checkerFor(files = {}, { installed = true } = {}) {
  const root = makeFolder(files);
  const folder = installed && makeFolder(PACKAGES);
  const catalog = new Catalog({ root });
  const lock = new WorkspaceLock(root);
  const installer = { installed: () => (folder ? { folder } : undefined), lockIn: () => lock };
  return { root, catalog, checker: new Checker({ root, catalog, installer }) };
}

/** The text with each finding's range between « and ». */
export function marked(text, findings) {
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((match) => match.index + match[0].length)];
  const mark = (line, column, sign) => {
    const at = starts[line - 1] + column - 1;
    return { start: at, end: at, text: sign };
  };
  return applyEdits(
    text,
    findings.flatMap((found) => [
      mark(found.line, found.column, '«'),
      mark(found.endLine, found.endColumn, '»'),
    ]),
  );
}

export const WAYS_TO_SAVE = [
  (text) => text,
  (text) =>
    `/* 说明 😀 \u2028 */${text}`.replaceAll('  ', '\t').replaceAll("'", '"').replaceAll('\n', '\r\n'),
];

function fileFor(source) {
  return /\bmeta\b/.test(source) ? 'demo.ts' : 'demo.tool.js';
}

/**
 * Asserts that the findings are of `code` and lie exactly at the marks in `source`, as written and again with CRLF,
 * tabs, Chinese and emoji. `fixes` maps each fix's title to a piece of its result, which must be clean.
 */
export function finds(code, source, fixes = {}, { severity, files } = {}) {
  for (const save of WAYS_TO_SAVE) {
    const { checker, root } = checkerFor(files);
    const [file, text] = [fileFor(source), save(source).replace(/[«»]/g, '')];
    const findings = checker.checkText(file, text);
    assert.deepEqual([...new Set(findings.map((found) => found.code))], [code]);
    assert.equal(marked(text, findings), save(source));
    if (severity) assert.equal(findings[0].severity, severity);
    assert.deepEqual(
      findings[0].fixes.map(({ title }) => title.replaceAll('"', "'")),
      Object.keys(fixes),
    );
    for (const [position, piece] of Object.values(fixes).entries()) {
      const { edits, creates } = findings[0].fixes[position];
      if (creates) writeFiles(root, { [path.relative(root, creates.file)]: creates.text });
      const fixed = applyEdits(text, edits);
      const expected = creates ? piece : save(piece).slice(save('').length);
      assert.ok((creates?.text ?? fixed).includes(expected), `No ${expected} in\n${creates?.text ?? fixed}`);
      assert.deepEqual(checker.checkText(file, fixed), [], fixed);
    }
  }
}

export function silent(source, { file = fileFor(source), files, ...options } = {}) {
  assert.deepEqual(checkerFor(files, options).checker.checkText(file, source), []);
}

/** A PromptX tool. A part that is null is left out. */
export function tool({
  metadata = "{ id: 'demo', description: '演示 😀' }",
  text = "{ type: 'string', description: '文本 😀' }",
  more = '',
  schema = `{ type: 'object', properties: { text: ${text} }${more} }`,
  dependencies = null,
  body = 'return params.text;',
  execute = `async execute(params) {\n    ${body}\n  }`,
  head = 'module.exports',
} = {}) {
  const method = (name, result) => result && `${name}() {\n    return ${result};\n  }`;
  const members = [
    method('getMetadata', metadata),
    method('getSchema', schema),
    method('getDependencies', dependencies),
    execute,
  ];
  return `${head} = {\n${members
    .filter(Boolean)
    .map((member) => `  ${member},\n`)
    .join('')}};\n`;
}

/** An Eidos script. */
export function script({
  head = 'export const meta',
  type = "type: 'udf'",
  funcName = "funcName: 'twice'",
  section = "udf: { name: 'twice' }",
  code = 'export function twice(n: number) {\n  return n * 2;\n}',
} = {}) {
  return `${head} = {\n${[type, funcName, section]
    .filter(Boolean)
    .map((field) => `  ${field},\n`)
    .join('')}};\n\n${code}\n`;
}

export function eidosTool(code) {
  const schema = "{ type: 'object', properties: { text: { type: 'string', description: 'T' } } }";
  return script({
    type: "type: 'tool'",
    section: `tool: { name: 'twice', description: 'D', inputJSONSchema: ${schema} }`,
    code,
  });
}
