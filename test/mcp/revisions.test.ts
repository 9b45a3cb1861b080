import assert from 'node:assert/strict';
import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/client';
import { toolSource } from '../editor/support/tools';
import { eventually, until } from '../editor/support/until';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { textOf } from './client';
import { agentOf, NEWEST } from './clients';

const SLOW = `context.onProgress({ step: 1, total: 2 });
  await new Promise((resolve) => context.signal.addEventListener('abort', resolve));
  console.log('told to stop'); await new Promise(() => {});`;
const greet = (word) =>
  toolSource('greet', `console.warn('greeting'); return '${word} ' + params.name;`, { description: word });

for (const sdk of [1, 2]) {
  for (const over of ['stdio', 'HTTP']) {
    describe(`client ${sdk} over ${over}`, () => {
      let root, home, agent;
      before(async () => {
        home = makeFolder();
        root = makeFolder({ 'greet.tool.js': greet('Hello'), 'slow.tool.js': toolSource('slow', SLOW) });
        agent = await agentOf({ sdk, over }, root, home);
      });
      after(async () => assert.equal((await agent.close()).code ?? 0, 0));
      const greetAda = async (more?) =>
        textOf(await agent.call({ name: 'greet', arguments: { name: 'Ada' }, ...more }));

      it('lists, calls and sees an edit', async () => {
        if (sdk === 2) assert.equal(agent.client.getNegotiatedProtocolVersion(), NEWEST);
        const described = async () => (await agent.client.listTools()).tools.map((tool) => tool.description);
        assert.deepEqual(await described(), ['Hello', 'slow']);
        assert.equal(await greetAda(), 'Hello Ada');
        assert.equal(agent.seen.changes, 0);
        writeFiles(root, { 'greet.tool.js': greet('Welcome') });
        await until('the announcement', () => agent.seen.changes > 0);
        assert.deepEqual(await described(), ['Welcome', 'slow']);
        assert.equal(await greetAda(), 'Welcome Ada');
      });

      it('cancels a call, which is logged under its name', async () => {
        const controller = new AbortController();
        const options = { signal: controller.signal, onprogress: () => controller.abort() };
        await assert.rejects(agent.call({ name: 'slow' }, options));
        await until('the script to hear of it', () => agent.stderr().includes('told to stop'));
        await eventually(async () => {
          const [call] = (await commandLine(root, { home }).json(['calls', 'slow'])).document.calls;
          assert.deepEqual([call.client, call.outcome.error.code], ['test', 'CANCELLED']);
        });
      });

      it('gets logs only once it asks', async () => {
        await greetAda();
        assert.deepEqual(agent.seen.logs, []);
        if (sdk === 1) await agent.client.setLoggingLevel('info');
        await greetAda(sdk === 2 && { _meta: { [LOG_LEVEL_META_KEY]: 'info' } });
        await until('the log', () => agent.seen.logs.length > 0);
        const [{ level, logger, data }] = agent.seen.logs;
        assert.deepEqual([level, logger, data.trim()], ['warning', 'greet', 'greeting']);
      });
    });
  }
}
