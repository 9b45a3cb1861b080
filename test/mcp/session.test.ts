import assert from 'node:assert/strict';
import { probeSandbox } from '../../src/sandbox/level';
import { toolSource } from '../editor/support/tools';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { connect, textOf } from './client';

async function sessionFlags() {
  return ['--session', 'one', ...((await probeSandbox()).sandbox === 'os' ? [] : ['--unconfined'])];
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
      const ran = await agent.call('run_shell_command', {
        command: 'printf hi > note; echo out; echo bad >&2; (exit 3)',
      });
      assert.match(textOf(ran), /^out\s+stderr: bad\s+returncode: 3$/);
      assert.equal(textOf(await agent.call('read_note', {})), 'hi');
      const missing = await agent.call('read_file', { path: 'absent' });
      assert.equal(missing.isError, true);
      assert.match(textOf(missing), /^TOOL_FAILED: ENOENT.*absent'\nHint: .*$/);
      assert.match(textOf(await agent.call('run_shell_command', {})), /^INVALID_PARAMS/);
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

  it('is needed for the flags of a session', async () => {
    assert.equal((await commandLine(makeFolder()).run(['mcp', '--allow-net', 'localhost'])).code, 2);
  });
});
