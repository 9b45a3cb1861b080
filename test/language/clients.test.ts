import assert from 'node:assert/strict';
import { Checker } from '../../src/language/check';
import { checkerFor, finds, script, silent, tool } from './setup';

const described = (keywords) => tool({ text: `{ description: 'Size', ${keywords} }` });
const named = (name, description = 'D') =>
  tool({ metadata: `{ id: ${name}, description: '${description}' }` });
const messagesOf = (source) =>
  checkerFor()
    .checker.checkText('demo.tool.js', source.replace(/[«»]/g, ''))
    .map(({ message }) => message)
    .join('\n');
const move = (keyword) => `Say it in the description, and stop checking ${keyword}`;

describe('what a client would refuse', () => {
  it('is no finding where it is rewritten', () => {
    silent(described("type: ['string', 'null']"));
    silent(described("type: 'integer', enum: [1, 2], exclusiveMinimum: 0"));
    silent(described("oneOf: [{ type: 'string' }, { type: 'number' }]"));
  });

  it('is marked at its keyword, with a fix that leaves the tool clean', () => {
    finds('agent-schema', described("type: 'integer', «enum»: [1, 4]"), {
      [move('enum')]: "{ description: 'Size. One of 1, 4.', type: 'integer' }",
    });
    finds('agent-schema', described("type: 'array', items: { type: 'number', «multipleOf»: 5 }"), {
      [move('multipleOf')]: "{ type: 'number', description: 'A multiple of 5.' }",
    });
    finds('agent-schema', described("type: 'number', «exclusiveMinimum»: 0"), {
      "Change to 'minimum'": ' minimum: 0',
    });
    finds('agent-schema', described("«oneOf»: [{ type: 'string' }, { maxLength: 2 }]"), {
      "Change to 'anyOf'": 'anyOf: [',
    });
    finds('agent-schema', described("«enum»: ['', 'a']"), { 'Remove the empty choice': "enum: ['a']" });
    finds('agent-schema', described('«const»: true'));
    assert.match(messagesOf(described("type: 'string', not: { const: 'a' }")), /^Gemini .*"not".* OpenAI/);
  });

  it('is found behind a reference, under a renamed property, and in an Eidos tool', () => {
    const schema = `{ type: 'object', properties: { 'a[]': { $ref: '#/definitions/n' } }, definitions: { n: { type: 'number', «exclusiveMaximum»: 1 } } }`;
    const fixes = { "Change to 'maximum'": ' maximum: 1' };
    finds('agent-schema', tool({ schema, body: 'return 1;' }), fixes);
    const section = `tool: { name: 'twice', description: 'D', inputJSONSchema: ${schema} }`;
    finds(
      'agent-schema',
      script({ type: "type: 'tool'", section, code: 'export function twice() {}' }),
      fixes,
    );
  });

  it('is found in a computed schema once a run has told it', () => {
    const { root, catalog } = checkerFor();
    const inputSchema = { type: 'object', properties: { ids: { type: 'array', uniqueItems: true } } };
    const known = (listed) => ({ ...listed, computed: [], inputSchema });
    const checker = new Checker({
      root,
      catalog,
      installer: { installed: () => undefined, lockIn: () => ({ rangesFor: () => undefined }) },
      known,
    });
    const findings = checker.checkText('demo.tool.js', tool({ schema: 'build()' }));
    assert.match(
      findings.find(({ code }) => code === 'agent-schema').message,
      /^In "ids": Gemini .*uniqueItems/,
    );
  });

  it('counts depth and choices as OpenAI does', () => {
    const nested = (levels) =>
      `${"type: 'array', items: { ".repeat(levels)}type: 'string'${' }'.repeat(levels)}`;
    silent(described(nested(9)));
    assert.match(messagesOf(described(nested(10))), /OpenAI .* more than 10 deep/);
    const choices = (length) => `enum: [${Array.from({ length }, (_, at) => `'c${at}'`)}]`;
    silent(described(choices(1000)));
    assert.match(messagesOf(described(choices(1001))), /OpenAI .* have 1001/);
  });

  it('names the clients for which a name or a description is too long', () => {
    silent(named(`'${'n'.repeat(49)}'`, 'd'.repeat(2048)));
    finds('agent-limit', named(`«'${'n'.repeat(50)}'»`));
    assert.match(messagesOf(named(`'${'n'.repeat(50)}'`)), /too long for Claude Code\. Keep it to 49/);
    assert.match(messagesOf(named(`'${'n'.repeat(52)}'`)), /Claude Code, Gemini CLI, Cursor and VS Code/);
    assert.match(messagesOf(named("'demo'", 'd'.repeat(2049))), /Claude Code .* 2049/);
  });

  for (const [count, expected] of [
    [80, /^$/],
    [81, /^t180\.tool\.js .* 81 tools.* Cursor \(80\)\. [^\n]*$/],
    [130, /^t228\.tool\.js .* Cursor \(80\), OpenAI \(128\) and VS Code \(128\)[^\n]*$/],
  ]) {
    it(`is at most one finding for a workspace of ${count} tools`, async () => {
      const files = Array.from({ length: count }, (_, at) => [
        `t${100 + at}.tool.js`,
        named(`'t${100 + at}'`),
      ]);
      const findings = await checkerFor(Object.fromEntries(files)).checker.check();
      assert.match(findings.map(({ file, message }) => `${file} ${message}`).join('\n'), expected);
    });
  }
});
