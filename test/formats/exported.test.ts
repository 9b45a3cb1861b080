import assert from 'node:assert/strict';
import { readSource } from '../../src/formats/read';
import { Checker } from '../../src/language/check';
import { Workspace } from '../../src/workspace';
import { makeFolder } from '../support/folders';

const AI = "import { tool } from 'ai';\n";
const made = (description = 'D') => `tool({ description: '${description}', inputSchema: s, execute() {} })`;
const PLAIN = "{ description: 'D', inputSchema: s, execute() {} }";
const XMCP = "export const schema = {}; export const metadata = { name: 'own' }; export default () => 1;";

const read = (text, file = '/w/tools/file.ts') => readSource(file, text).scripts;
const listed = (...args) => read(...args).map((script) => `${script.name} ${script.export}`);

describe('reading exported tools', () => {
  const FOUND = {
    'a named export': [`${AI}export const add = ${made()};`, ['add add']],
    'a default export': [`${AI}export default ${made()};`, ['file default']],
    'a renamed export': [`${AI}const a = ${made()}; export { a as b };`, ['b b']],
    'an object': [`${AI}export const all = { a: ${made()}, b: ${made()} };`, ['a all.a', 'b all.b']],
    'an array': [`${AI}export const all = [${made()}];`, ['all_0 all.0']],
    'a member': [`${AI}const all = { a: ${made()} }; export const b = all.a;`, ['b b']],
    'a key that says nothing': [`${AI}export const day = { label: 'x', tool: ${made()} };`, ['day day.tool']],
    'one exported four times': [
      `${AI}const a = ${made()}; export default a; export const list = [a], map = { b: a }; export { a };`,
      ['a a'],
    ],
    'factories that need no argument': [
      `${AI}export const one = (o = {}) => ${made()}; export async function many(o?: object) { return { a: ${made()} }; }`,
      ['one one', 'a many.a'],
    ],
    'a factory with a default': [
      `${AI}export function a(o: { n: number } = x) { return ${made()}; }`,
      ['a a'],
    ],
    'a factory with options': [
      `${AI}export function a({ n = 1 }: Options = {}) { return ${made()}; }`,
      ['a a'],
    ],
    'quoted keys': [
      'export default { "description": "D", "inputSchema": {}, "execute": f };',
      ['file default'],
    ],
    "a helper's results": [
      `${AI}const make = (x) => ${made()}; export const a = make(1), b = make(2);`,
      ['a a', 'b b'],
    ],
    'an aliased import': [
      `import { tool as t } from 'ai'; export const a = t({ description: 'D' });`,
      ['a a'],
    ],
    'a namespace import': [`import * as ai from 'ai'; export const a = ai.${made()};`, ['a a']],
    CommonJS: [`const { tool } = require('ai'); exports.a = ${made()};`, ['a a']],
    'a plain tool as the module': [`module.exports = ${PLAIN};`, ['file default']],
    "a project's own wrapper": [`export const a = defineTool(${PLAIN});`, ['a a']],
    'OpenAI Agents': [
      "import { tool } from '@openai/agents'; const name = 'own'; export const all = [tool({ name, execute })];",
      ['own all.own'],
    ],
    LangChain: [
      `import { tool, DynamicStructuredTool, StructuredTool } from '@langchain/core/tools';
       class Mine extends StructuredTool { name = 'z'; description = 'D'; async _call() {} }
       export const a = tool(f, { name: 'x' }), b = new DynamicStructuredTool({ name: 'y', func }), c = new Mine();`,
      ['x a', 'y b', 'z c'],
    ],
    Mastra: [
      "import { createTool } from '@mastra/core/tools'; export const a = createTool({ id: 'own', execute });",
      ['own a'],
    ],
    'the Claude Agent SDK': [
      `import { tool, createSdkMcpServer } from '@anthropic-ai/claude-agent-sdk';
       export const a = tool('x', 'D', {}, f);
       export const server = createSdkMcpServer({ tools: [a, tool('y', 'D', {}, f)] });`,
      ['x a', 'y server.y'],
    ],
    xmcp: [XMCP, ['own default']],
  };
  for (const [title, [text, expected]] of Object.entries(FOUND))
    it(`finds ${title}`, () => assert.deepEqual(listed(text), expected));

  const NO_TOOL = {
    'a tool that is not exported': [`${AI}const a = ${made()}; export const b = 1;`],
    'a factory that needs an argument': [`${AI}export const make = (db) => ${made()};`],
    "an agent's tools": [`${AI}export const agent = new Agent({ tools: { a: ${made()} } });`],
    "a workflow's step": [`export const step = createStep(${PLAIN});`],
    'a declaration without code': ["export const a = { description: 'D', inputSchema: {}, execute: true };"],
    "another package's tool()": [
      `import 'ai'; import { tool } from 'x'; export const a = tool({ name: 'a' });`,
    ],
    'an xmcp prompt': [`import type { PromptMetadata } from 'xmcp'; ${XMCP}`, '/w/prompts/a.ts'],
    "a test's tool": [`export const a = ${PLAIN};`, '/w/a.test.ts'],
    'a web page': [
      "export const metadata = { name: 'a' }; export default function Page() {}",
      '/w/tools/page.tsx',
    ],
    'a file with decorators': [`${AI}export const a = ${made()};\n@Injectable()\nclass A {}`],
  };
  for (const [title, args] of Object.entries(NO_TOOL))
    it(`leaves out ${title}`, () => assert.deepEqual(listed(...args), []));

  it('reads the line, the title, the annotations and the settings', () => {
    const [script] =
      read(`export const toolcrib = { permissions: { net: ['a.test'] }, dependencies: ['zod@^4'] };
      export const a = { title: 'A', annotations: { readOnlyHint: true, other: 1 }, ...${PLAIN} };`);
    const { line, title, description, annotations, permissions, dependencies } = script;
    assert.deepEqual(
      [line, title, description, annotations, permissions, dependencies],
      [2, 'A', 'D', { readOnlyHint: true }, { net: ['a.test'] }, { zod: '^4' }],
    );
  });

  it('lists a tool without execute as one that cannot run', () => {
    const [without, spread] = read(`${AI}export const a = tool({ inputSchema: s }), b = tool({ ...base });`);
    assert.match(without.error.message, /^a has no execute function/);
    assert.equal(spread.error, undefined);
  });

  it('ends quickly where constants repeat each other', () => {
    const levels = [1, 2, 3, 4].map((n) => `const l${n} = [${`l${n - 1},`.repeat(200)}];`);
    assert.equal(read(`const l0 = ${PLAIN}; ${levels.join('')} export const a = l0, b = l3;`).length, 1);
  });

  it("finds no fault with other people's files, and leaves an older script its name", async () => {
    const root = makeFolder({
      'a/tools.ts': `${AI}import x from 'undeclared'; export const greet = ${made()}, same = ${made()};`,
      'b/tools.ts': `${AI}export const same = ${made()};`,
      'greet.tool.js':
        "module.exports = { getMetadata: () => ({ id: 'greet', description: 'D' }), getSchema: () => ({ type: 'object' }), execute() {} };",
    });
    const workspace = new Workspace({ root, home: makeFolder() });
    assert.deepEqual(await new Checker(workspace).check(), []);
    const { catalog } = workspace;
    assert.equal((await catalog.resolve('greet')).script.format, 'promptx');
    assert.equal((await catalog.resolve('a/tools.ts#greet')).script.format, 'exported');
    await assert.rejects(catalog.resolve('same'), /a.tools\.ts#same and b.tools\.ts#same/);
  });
});
