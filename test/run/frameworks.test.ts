import assert from 'node:assert/strict';
import path from 'node:path';
import { Workspace } from '../../src/workspace';
import { makeFolder, writeFiles } from '../support/folders';
import { folderWithPackages } from '../support/frameworks';
import { assertFails, valueOf } from './setup';

// Optional packages are left out, as one is a large program. OpenAI Agents does need its MCP package.
const CURRENT = {
  ai: '7.1.5',
  '@openai/agents': '0.20.0',
  '@langchain/core': '1.5.1',
  '@mastra/core': '1.85.0',
  '@anthropic-ai/claude-agent-sdk': '0.3.358',
  '@modelcontextprotocol/client': '^2.0.0',
  zod: '4.6.7',
};
const EARLY = {
  ai: '4.3.19',
  '@openai/agents': '0.0.15',
  '@langchain/core': '0.3.66',
  '@mastra/core': '0.10.15',
  '@anthropic-ai/claude-agent-sdk': '0.1.0',
  '@modelcontextprotocol/sdk': '1.15.1',
  zod: '3.25.67',
};

// `length` changes its type, so parsing the input twice fails.
const SHARED = `import { z } from 'zod';
const shape = {
  city: z.string().describe('Where.').refine((city) => city !== 'x', 'No such city'),
  days: z.number().default(3),
  length: z.string().transform((text) => text.length),
};
async function run(input, context) {
  if (input.city === 'boom') throw new Error('It broke', { cause: new Error('the cause') });
  context.storage.setItem('city', input.city);
  return { ...input, stored: context.storage.getItem('city') };
}
const description = 'Forecasts.', schema = z.object(shape);\n`;
const THROWING_LINE = 8;

const sources = (isCurrent) => ({
  'the AI SDK': `import { tool } from 'ai';
    export const forecast = tool({ description, ${isCurrent ? 'inputSchema' : 'parameters'}: schema, execute: run });`,
  // It refuses a schema with a transform.
  'OpenAI Agents': `import { tool } from '@openai/agents';
    export const a = tool({ name: 'forecast', description, parameters: schema.extend({ length: z.string() }),
      execute: (input, context) => run({ ...input, length: input.length.length }, context), errorFunction: () => 'Sorry.' });`,
  LangChain: `import { tool } from '@langchain/core/tools';
    export default [tool(run, { name: 'forecast', description, schema })];`,
  Mastra: `import { createTool } from '@mastra/core/tools';
    export const a = createTool({ id: 'forecast', description, inputSchema: schema,
      execute: ${isCurrent ? 'run' : '(all) => run(all.context, all)'} });`,
  'the Claude Agent SDK': `import { tool } from '@anthropic-ai/claude-agent-sdk';
    export const a = tool('forecast', description, shape, run);`,
  "the Claude Agent SDK's server": `import { createSdkMcpServer, tool } from '@anthropic-ai/claude-agent-sdk';
    export const makeServer = () => createSdkMcpServer({ name: 's', tools: [tool('forecast', description, shape, run)] });`,
  xmcp: `import type { ToolMetadata } from 'xmcp';
    export { shape as schema }; export const metadata: ToolMetadata = { name: 'forecast', description }; export default run;`,
});

for (const [title, packages] of Object.entries({ current: CURRENT, early: EARLY })) {
  describe(`tools of the real frameworks, in ${title} versions`, function () {
    this.timeout(120_000);
    let workspace, folder;
    let count = 0;
    before(function () {
      this.timeout(600_000);
      const made = folderWithPackages(packages);
      folder = made.folder;
      workspace = new Workspace({ root: made.project, home: makeFolder(), keepWarm: false });
    });
    after(() => workspace?.close());

    const write = (text) => path.join(writeFiles(folder, { [`tool${++count}.ts`]: text }), `tool${count}.ts`);

    for (const [framework, source] of Object.entries(sources(packages === CURRENT))) {
      it(`describes and calls one of ${framework}`, async () => {
        const file = write(SHARED + source);
        const { name, description, inputSchema } = await workspace.describe(file);
        assert.deepEqual(
          [name, description, Object.keys(inputSchema.properties), inputSchema.properties.city.description],
          ['forecast', 'Forecasts.', ['city', 'days', 'length'], 'Where.'],
        );
        const run = (city) => workspace.run(file, { city, length: 'four' });
        assert.deepEqual(valueOf(await run('Oslo')), { city: 'Oslo', days: 3, length: 4, stored: 'Oslo' });
        assertFails(await run('x'), { code: 'INVALID_PARAMS', message: /city.*No such city/ });
        const failed = await run('boom');
        assertFails(failed, { code: 'TOOL_FAILED', message: 'It broke: the cause' });
        assert.deepEqual([failed.error.location.file, failed.error.location.line], [file, THROWING_LINE]);
      });
    }

    it("takes the AI SDK's jsonSchema(), and a generator's last value", async () => {
      const file = write(`import { tool, jsonSchema } from 'ai';
        export default tool({ ${packages === CURRENT ? 'inputSchema' : 'parameters'}:
          jsonSchema({ type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }),
          async *execute({ n }, { toolCallId, abortSignal }) { yield 0; yield [n, typeof toolCallId, abortSignal.aborted]; } });`);
      assert.deepEqual(valueOf(await workspace.run(file, { n: 2 })), [2, 'string', false]);
      assertFails(await workspace.run(file, {}), { code: 'INVALID_PARAMS' });
    });

    it('finds, when asked, each tool that a helper in another file makes', async () => {
      writeFiles(folder, {
        'makers.ts': `${SHARED}
          import * as agents from '@openai/agents'; import * as claude from '@anthropic-ai/claude-agent-sdk';
          import * as chain from '@langchain/core/tools'; import * as mastra from '@mastra/core/tools';
          export const make = (prefix) => [
            agents.tool({ name: prefix + '-agents', description, parameters: z.object({}), execute: run }),
            chain.tool(run, { name: prefix + '-chain', description, schema }),
            mastra.createTool({ id: prefix + '-mastra', description, inputSchema: schema }),
            claude.createSdkMcpServer({ name: 's', tools: [claude.tool(prefix + '-claude', description, shape, run)] }),
          ];`,
      });
      const file = write("import { make } from './makers'; export const all = make('my');");
      const { scripts, problems } = await workspace.describeScripts([file]);
      assert.deepEqual(
        scripts.map(({ name }) => name),
        ['my-chain', 'my-claude', 'my_agents'],
      );
      assert.deepEqual(
        problems.map(({ error }) => error.message),
        ['my-mastra has no execute function, so it cannot run here.'],
      );
    });

    it("takes null for an optional field, as OpenAI Agents' strict schema asks", async () => {
      const file = write(`import { tool } from '@openai/agents'; import { z } from 'zod';
        export default tool({ name: 'a', description: 'D', execute: ({ unit }) => unit ?? 'none',
          parameters: z.object({ unit: z.string()${packages === CURRENT ? '' : '.nullable()'}.optional() }) });`);
      assert.deepEqual((await workspace.describe(file)).inputSchema.required, ['unit']);
      for (const params of [{}, { unit: null }])
        assert.equal(valueOf(await workspace.run(file, params)), 'none');
    });

    it("fails a result that breaks a Mastra tool's output schema", async () => {
      const file = write(`import { createTool } from '@mastra/core/tools'; import { z } from 'zod';
        export default createTool({ id: 'a', description: 'D', outputSchema: z.object({ n: z.number() }), execute: async () => ({ n: 'one' }) });`);
      assertFails(await workspace.run(file), { code: 'INVALID_RESULT', message: /expected number/i });
    });
  });
}
