import assert from 'node:assert/strict';
import { toolSource } from '../editor/support/tools';
import { until } from '../editor/support/until';
import { connect, textOf } from '../mcp/client';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { configOf, COUNTER, plainServer } from './setup';

const files = () => ({
  ...configOf({ mine: { file: 'server.js' }, broken: { file: 'broken.js' } }),
  'server.js': plainServer({ ...COUNTER, 'say.key': 'return process.env.API_KEY?.length;' }),
  'broken.js': 'process.exit(2);',
});

describe("a server's tools", () => {
  it('are described, listed, given variables and run on the command line', async () => {
    const cli = commandLine(makeFolder(files()));
    const namesIn = (items) => items.map(({ name }) => name);
    const { tools, problems } = (await cli.json(['describe'])).document;
    assert.deepEqual(namesIn(tools), ['mine/count', 'mine/say.key']);
    assert.deepEqual(
      problems.map(({ error }) => error.code),
      ['CRASHED'],
    );
    assert.deepEqual(namesIn((await cli.json(['list'])).document.scripts), [
      'broken',
      'mine/count',
      'mine/say.key',
    ]);
    assert.deepEqual((await cli.json(['describe', 'server.js'])).document, { tools, problems: [] });
    assert.equal((await cli.run(['env', 'set', 'mine', 'API_KEY'], { input: 'sevenup' })).code, 0);
    assert.deepEqual((await cli.json(['run', 'mine/say.key'])).document.value, {
      content: [{ type: 'text', text: '7' }],
    });
  });

  it('get hints that mean the server, where a script has its name', async () => {
    const cli = commandLine(
      makeFolder({
        ...configOf({ mine: { file: 'server.js' } }),
        'server.js': plainServer({ peek: 'return fs.readFileSync("notes.txt", "utf8");' }),
        'notes.txt': 'private',
        'mine.tool.js': toolSource('mine', 'return 1;'),
      }),
    );
    const { hint } = (await cli.json(['run', 'mine/peek'])).document.error;
    assert.match(hint, /^toolcrib grant .?toolcrib\.json#mine.? --allow-read /);
    await cli.run(['grant', 'toolcrib.json#mine', '--allow-read', 'notes.txt']);
    assert.equal((await cli.json(['run', 'mine/peek'])).document.value.content[0].text, 'private');
  });

  it('have cases, which share a fresh server for each file, before the tools are known', async () => {
    const casesOf = (...texts) => {
      const cases = texts.map((text) => ({
        name: text,
        params: {},
        expect: { value: { content: [{ type: 'text', text }] } },
      }));
      return JSON.stringify({ version: 1, cases });
    };
    const cli = commandLine(
      makeFolder({
        ...files(),
        'toolcrib.mine.count.cases.json': casesOf('1', '2'),
        'toolcrib.mine.say.key.cases.json': casesOf('wrong'),
      }),
    );
    const verdicts = async (...targets) =>
      (await cli.json(['test', ...targets])).document.cases.map(({ ok }) => ok);
    assert.deepEqual(await verdicts(), [true, true, false]);
    assert.deepEqual(await verdicts('mine'), [true, true, false]);
    assert.deepEqual(await verdicts('mine/count'), [true, true]);
    assert.deepEqual(await verdicts('toolcrib.mine.say.key.cases.json'), [false]);
  });

  it('reach an agent with their state, and follow the source', async () => {
    const root = makeFolder(files());
    const agent = await connect(root, makeFolder());
    try {
      const names = async () => Object.keys(await agent.tools());
      await until('the tools', async () => (await names()).length > 0);
      assert.deepEqual(await names(), ['mine_count', 'mine_say_key']);
      await agent.call('mine_count', {});
      assert.deepEqual(await agent.call('mine_count', { by: 2 }), { content: [{ type: 'text', text: '3' }] });
      writeFiles(root, { 'server.js': plainServer({ count: "return 'new';" }) });
      assert.equal(textOf(await agent.call('mine_count', {})), 'new');
      assert.deepEqual(await names(), ['mine_count']);
      assert.match(agent.seen.stderr, /broken.* is not offered: .*code 2/);
    } finally {
      await agent.client.close();
    }
  });
});
