import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ResourceListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { probeSandbox } from '../../src/sandbox/level';
import { toolSource } from '../editor/support/tools';
import { until } from '../editor/support/until';
import { tool } from '../run/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { connect, textOf } from './client';

async function sessionFlags() {
  return [
    '--session',
    'one',
    ...((await probeSandbox(makeFolder())).sandbox === 'os' ? [] : ['--unconfined']),
  ];
}

describe('toolcrib mcp --session', () => {
  it("gives an agent a session's shell, with the workspace's tools in the same folder", async () => {
    const root = makeFolder({
      'a.tool.js': toolSource('read note', 'return require("fs").readFileSync("note", "utf8");'),
    });
    const agent = await connect(root, makeFolder(), ...(await sessionFlags()));
    try {
      const tools = await agent.tools();
      for (const name of ['run_shell_command', 'read_file', 'read_note']) assert.ok(tools[name], name);
      assert.deepEqual(tools.read_note.annotations, { readOnlyHint: false, openWorldHint: false });
      const ran = await agent.call('run_shell_command', {
        command: 'printf hi > note; echo out; echo bad >&2; (exit 3)',
      });
      assert.match(textOf(ran), /^out\s+stderr: bad\s+returncode: 3$/);
      assert.equal(textOf(await agent.call('read_note', {})), 'hi');
      for (const [name, args, isError] of [
        ['run_shell_command', { command: 'exit 3' }, true],
        ['run_shell_command', { command: 'echo warning >&2' }, false],
        ['run_ipython_cell', { code: '1 / 0' }, true],
        ['run_ipython_cell', { code: 'import sys; print(1, file=sys.stderr)' }, false],
      ] as const)
        assert.equal((await agent.call(name, args)).isError, isError, JSON.stringify(args));
      const missing = await agent.call('read_file', { path: 'absent' });
      assert.equal(missing.isError, true);
      assert.match(textOf(missing), /^TOOL_FAILED: ENOENT.*absent'\nHint: .*$/);
      assert.match(textOf(await agent.call('run_shell_command', {})), /^INVALID_PARAMS/);
    } finally {
      await agent.client.close();
    }
  });

  it('announces a saved, an added and a removed script, and a change to an imported schema', async () => {
    const schema = (name) => ({ 'schema.js': `module.exports = { properties: { ${name}: {} } };` });
    const root = makeFolder({
      'greet.tool.js': toolSource('greet', 'return 1;'),
      'imports.tool.js': tool('return 1;', 'getSchema: () => require("./schema")'),
      ...schema('old'),
    });
    const agent = await connect(root, makeFolder(), ...(await sessionFlags()));
    const after = async (change) => {
      await agent.tools();
      const before = agent.seen.changes;
      change();
      await until('list_changed', () => agent.seen.changes > before);
      return agent.tools();
    };
    const saved = (files) => after(() => writeFiles(root, files));
    try {
      const parameters = { required: ['n'], properties: { n: { type: 'number' } } };
      const { greet } = await saved({
        'greet.tool.js': toolSource('greet', 'return params.n;', { parameters }),
      });
      assert.deepEqual(greet.inputSchema.required, ['n']);
      assert.equal(textOf(await agent.call('greet', { n: 2 })), '2');
      assert.deepEqual((await saved(schema('fresh'))).imports.inputSchema.properties, { fresh: {} });
      assert.ok((await saved({ 'a/b/late.tool.js': tool('return 1;') })).late);
      assert.equal((await after(() => fs.rmSync(path.join(root, 'a'), { recursive: true }))).late, undefined);
    } finally {
      await agent.client.close();
    }
  });

  it("offers the manuals of the workspace's tools, and announces a new one", async () => {
    const root = makeFolder({
      'a.tool.js': toolSource('read note', 'return 1;'),
      'a.manual.md': '# Notes',
      'b.tool.js': toolSource('b', 'return 1;'),
      'c.tool.js': toolSource('c', 'return 1;'),
      'private.txt': 'not a manual',
    });
    fs.symlinkSync('private.txt', path.join(root, 'c.manual.md'));
    const agent = await connect(root, makeFolder(), ...(await sessionFlags()));
    const uris = async () => (await agent.client.listResources()).resources.map(({ uri }) => uri).sort();
    let changes = 0;
    agent.client.setNotificationHandler(ResourceListChangedNotificationSchema, () => void changes++);
    try {
      const uri = 'manual://read_note';
      assert.equal((await agent.client.readResource({ uri })).contents[0].text, '# Notes');
      assert.deepEqual(await uris(), [uri]);
      assert.match((await agent.tools()).read_note.description, /resource manual:\/\/read_note\.$/);
      await assert.rejects(agent.client.readResource({ uri: 'manual://c' }), { code: -32002 });
      assert.deepEqual([changes, agent.seen.changes], [0, 0]);
      writeFiles(root, { 'b.manual.md': '# B' });
      await until('list_changed', () => changes > 0);
      assert.deepEqual(await uris(), ['manual://b', uri]);
    } finally {
      await agent.client.close();
    }
  });

  it("tells the model of lost files beside a workspace tool's result", async () => {
    const home = makeFolder();
    const agent = await connect(
      makeFolder({ 'one.tool.js': tool('return 1;') }),
      home,
      ...(await sessionFlags()),
    );
    try {
      assert.equal(textOf(await agent.call('one', {})), '1');
      fs.rmSync(path.join(home, 'sessions'), { recursive: true });
      assert.match(
        textOf(await agent.call('one', {})),
        /^1\s+notice: The session's files and state were lost/,
      );
    } finally {
      await agent.client.close();
    }
  });

  it('shows what a command had printed beside its timeout', async () => {
    const agent = await connect(makeFolder(), makeFolder(), ...(await sessionFlags()), '--timeout', '2');
    try {
      const late = await agent.call('run_shell_command', { command: 'echo out; echo bad >&2; sleep 20' });
      assert.equal(late.isError, true);
      assert.match(textOf(late), /^out\s+stderr: bad\s+notice: TIMEOUT: It did not finish within 2 s/);
    } finally {
      await agent.client.close();
    }
  });

  it('cuts output that would not fit in an answer, and keeps the exit code and the images', async () => {
    const agent = await connect(makeFolder(), makeFolder(), ...(await sessionFlags()));
    try {
      const command = 'echo first; head -c 1500000 /dev/zero; echo bad >&2';
      const ran = await agent.call('run_shell_command', { command });
      const [stdout, ...rest] = ran.content.map(({ text }) => text);
      assert.equal(stdout.replace(/\0+/, '…'), 'first\n…\n[The rest was dropped: an answer may have 8 MiB]');
      assert.deepEqual([rest, ran.isError], [['stderr: bad\n', 'returncode: 0'], false]);
      const code = `print('x' * (2 << 20))\ntype('Picture', (), {'_repr_png_': lambda _: bytes(5_000_000)})()`;
      const [printed, image] = (await agent.call('run_ipython_cell', { code })).content;
      assert.match(printed.text.slice(-100), /^x+\n\[The rest was dropped/);
      assert.equal(atob(image.data).length, 5_000_000);
    } finally {
      await agent.client.close();
    }
  });

  it('is needed for the flags of a session', async () => {
    assert.equal((await commandLine(makeFolder()).run(['mcp', '--allow-net', 'localhost'])).code, 2);
  });
});
