import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../scripts/setup/commands';
import { makeFolder, writeFiles } from '../support/folders';
import { folderWithPackages } from '../support/frameworks';

const PACKAGES = {
  ai: '7.1.5',
  '@openai/agents': '0.20.0',
  '@langchain/core': '1.5.1',
  langchain: '1.6.7',
  zod: '4.6.7',
  // An optional dependency of OpenAI Agents, which does not load without it.
  '@modelcontextprotocol/client': '2.6.0',
};

// Each model asks for the calls in INPUTS, one in each turn. Then it answers with all that it was told.
const MODELS = {
  ai: `import { MockLanguageModelV3 } from 'ai/test';
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    const model = new MockLanguageModelV3({
      async doGenerate({ tools, prompt }) {
        const results = prompt.filter(({ role }) => role === 'tool').map(({ content }) => content[0].output.value);
        const [input, toolCallId] = [JSON.stringify(INPUTS[results.length]), 'call' + results.length];
        const part = input
          ? { type: 'tool-call', toolCallId, toolName: tools[0].name, input }
          : { type: 'text', text: report(tools[0].inputSchema, results) };
        return { content: [part], finishReason: { unified: input ? 'tool-calls' : 'stop' }, usage, warnings: [] };
      },
    });`,
  '@openai/agents': `import { setTracingDisabled, Usage } from '@openai/agents';
    setTracingDisabled(true);
    const model = {
      async getResponse({ tools, input }) {
        const results = input.filter(({ type }) => type === 'function_call_result').map(({ output }) => output);
        const [json, callId] = [JSON.stringify(INPUTS[results.length]), 'call' + results.length];
        const content = [{ type: 'output_text', text: report(tools[0].parameters, results) }];
        const item = json
          ? { type: 'function_call', callId, name: tools[0].name, arguments: json }
          : { type: 'message', role: 'assistant', status: 'completed', content };
        return { usage: new Usage(), output: [item] };
      },
    };`,
  langchain: `import { BaseChatModel } from '@langchain/core/language_models/chat_models';
    import { AIMessage } from '@langchain/core/messages';
    import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
    class Model extends BaseChatModel {
      _llmType() { return 'mock'; }
      bindTools(tools) { this.offered = convertToOpenAITool(tools[0]).function; return this; }
      async _generate(messages) {
        const results = messages.filter(({ type }) => type === 'tool').map(({ content }) => content);
        const [args, id] = [INPUTS[results.length], 'call' + results.length];
        const message = new AIMessage(args
          ? { content: '', tool_calls: [{ id, name: this.offered.name, args }] }
          : report(this.offered.parameters, results));
        return { generations: [{ text: '', message }] };
      }
    }
    const model = new Model({});`,
};

const TOOL = `module.exports = {
  getMetadata: () => ({ id: 'slug', description: 'Makes a slug.' }),
  getSchema: () => ({ type: 'object', properties: { text: { type: 'string' }, glue: { type: 'string', default: '-' } } }),
  execute({ text, glue }) {
    if (!text.trim()) throw new Error('Give some words.');
    return { slug: text.toLowerCase().split(' ').join(glue) };
  },
};`;

function exampleFor(framework) {
  const page = fs.readFileSync(path.join(ROOT, 'docs/own-agent.md'), 'utf8');
  const blocks = [...page.matchAll(/^```js\n(.*?)^```$/gms)].map((match) => match[1]);
  return blocks.find((code) => code.includes(`from '${framework}'`));
}

describe("The manual's agent, against a mock model", function () {
  this.timeout(120_000);
  let folder;
  before(function () {
    this.timeout(600_000);
    ({ folder } = folderWithPackages(PACKAGES));
  });

  for (const [framework, model] of Object.entries(MODELS)) {
    it(`in ${framework} sees the schema, a failure and a result`, async () => {
      const program = `import { createRequire } from 'node:module';
        const { openWorkspace } = createRequire(import.meta.url)(${JSON.stringify(path.join(ROOT, 'dist/index.js'))});
        const crib = await openWorkspace(${JSON.stringify(makeFolder({ 'slug.tool.js': TOOL }))});
        const INPUTS = [{ text: ' ' }, { text: 'Two Words' }];
        const report = (schema, results) => JSON.stringify({ schema, results });
        ${model}
        ${exampleFor(framework)}
        await crib.close();`;
      writeFiles(folder, { 'agent.mjs': program });
      // Without the user's own variables, which could turn a framework's tracing on.
      const env = { PATH: process.env.PATH, TOOLCRIB_HOME: makeFolder() };
      const { stdout } = await promisify(execFile)(process.execPath, ['agent.mjs'], { cwd: folder, env });
      const { schema, results } = JSON.parse(stdout);
      assert.deepEqual(Object.keys(schema.properties), ['text', 'glue']);
      assert.equal(results.length, 2);
      assert.match(JSON.stringify(results[0]), /TOOL_FAILED: .*Give some words\..*Hint: /);
      assert.match(JSON.stringify(results[1]), /slug\W+two-words/);
    });
  }
});
