import assert from 'node:assert/strict';
import { openAgentSession } from '../../src/sessions/agent';
import { openSessions } from '../../src/workspace';
import { findSessions } from '../../src/sessions/control/client';
import { makeFolder } from '../support/folders';
import { valueOf } from '../support/sandbox';
import { HOME, py, sh, textOf, TOOLS } from './setup';

describe("an agent's session", function () {
  this.timeout(180_000);
  let agent;
  beforeEach(
    async () =>
      (agent = await openAgentSession(
        await openSessions({ workspace: makeFolder(TOOLS), home: HOME }),
        'job',
      )),
  );
  afterEach(() => agent.close());
  const seenTypes = async () =>
    (await findSessions(HOME)).map(({ sandboxes }) => sandboxes.map(({ type }) => type));

  it('lists every tool, and makes a sandbox when one of its tools is called', async () => {
    assert.equal((await agent.listTools()).length, 2 + 3 + 11 + 23);
    assert.deepEqual(await seenTypes(), [['base']]);
    await sh(agent, 'printf hi > a');
    assert.equal(textOf(await agent.callTool('read_file', { path: 'a' })), 'hi');
    assert.deepEqual(await seenTypes(), [['base', 'filesystem']]);
    assert.deepEqual(valueOf(await agent.callTool('count', {})), { count: 1 });
    await agent.close();
    assert.deepEqual(await seenTypes(), []);
  });

  it('can be used and released from outside, and then starts afresh', async () => {
    await py(agent, 'thought = 5');
    const [seen] = (await findSessions(HOME))[0].sandboxes;
    assert.equal((await py(seen, 'print(thought)')).stdout, '5\n');
    assert.equal(await seen.release(), true);
    assert.match((await py(agent, 'thought')).stdout, /NameError/);
  });
});
