import assert from 'node:assert/strict';
import { Workspace } from '../../src/workspace';
import { LIMITS } from '../../src/base/limits';
import { makeFolder } from '../support/folders';
import { assertFails, tool, valueOf } from './setup';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** Gives a name for its process. `hold` keeps that busy until the call is cancelled. */
const named = (work = '') =>
  tool(`globalThis.id ??= Math.random(); ${work}
    if (params.hold) { context.onProgress('held'); await new Promise(() => {}); }
    return params.call ? this.api.callTool(params.call) : id;`);

describe('the pool of children', () => {
  let workspace;
  const open = (files, children = 50) => {
    const poolMiB = children * LIMITS.leastChildMiB;
    workspace = new Workspace({ root: makeFolder(files), home: makeFolder(), keepWarm: false, poolMiB });
  };
  const tools = (names) => Object.fromEntries([...names].map((name) => [`${name}.tool.js`, named()]));
  const run = async (name, params = {}) => valueOf(await workspace.run(name, params));
  async function hold(name) {
    const stop = new AbortController();
    let ended;
    await new Promise(
      (onProgress) => (ended = workspace.run(name, { hold: true }, { onProgress, signal: stop.signal })),
    );
    return () => (stop.abort(), ended);
  }
  afterEach(() => workspace.close());

  it('keeps a dozen tools warm, each in its own process', async () => {
    const names = [...'abcdefghijkl'];
    open(tools(names));
    const round = () => Promise.all(names.map((name) => run(name)));
    const first = await round();
    assert.equal(new Set(first).size, names.length);
    assert.deepEqual(await round(), first);
  });

  it('keeps the tool that is used most when others need room', async () => {
    open(tools('abcd'), 2);
    const [often] = [await run('a'), await run('a'), await run('a')];
    const once = await run('b');
    for (const name of 'cd') await run(name);
    assert.equal(await run('a'), often);
    assert.notEqual(await run('b'), once);
  });

  it('ends idle children for one that has grown', async () => {
    open({ ...tools('a'), 'big.tool.js': named('globalThis.kept = Buffer.alloc(2 ** 27, 1);') }, 5);
    const before = await run('a');
    for (let call = 0; call < 3; call++) await run('big');
    assert.notEqual(await run('a'), before);
  });

  it('queues past the bound, where a call can be cancelled and its time limit does not run', async () => {
    open(tools('abc'), 1);
    const release = await hold('a');
    let hasEnded = false;
    const queued = workspace.run('b').finally(() => (hasEnded = true));
    const given = { signal: AbortSignal.timeout(500), timeoutMs: 1 };
    assertFails(await workspace.run('c', {}, given), { code: 'CANCELLED' });
    assert.equal(hasEnded, false);
    await release();
    valueOf(await queued);
  });

  it('ends the queued calls when the workspace closes', async () => {
    open(tools('ab'), 1);
    await hold('a');
    const queued = workspace.run('b');
    await workspace.run('b', {}, { signal: AbortSignal.timeout(200) });
    await workspace.close();
    assertFails(await queued, { code: 'CANCELLED' });
  });

  it('lets a tool call another, and a dry run start, when there is no room', async () => {
    open(tools('ab'), 1);
    assert.equal(typeof (await run('a', { call: 'b' })), 'number');
    const warm = await run('a');
    assert.notEqual(valueOf(await workspace.run('a', {}, { dryRun: true })), warm);
  });

  it('gives each call of a tool that waits a process of its own', async () => {
    open(tools('a'));
    const releases = await Promise.all(times(LIMITS.childrenPerScript + 3, () => hold('a')));
    for (const release of releases) assertFails(await release(), { code: 'CANCELLED' });
  });

  it('starts no more processes for a tool that computes', async () => {
    open({ 'a.tool.js': named('for (const end = Date.now() + 40; Date.now() < end; );') });
    const ids = await Promise.all(times(16, () => run('a')));
    assert.equal(new Set(ids).size, LIMITS.childrenPerScript);
  });

  it('refuses a TOOLCRIB_POOL_MIB that is no amount', async () => {
    workspace = new Workspace({ root: makeFolder(tools('a')), home: makeFolder() });
    process.env.TOOLCRIB_POOL_MIB = '2GB';
    try {
      assertFails(await workspace.run('a'), {
        code: 'INVALID_PARAMS',
        message: /TOOLCRIB_POOL_MIB is "2GB"/,
      });
    } finally {
      delete process.env.TOOLCRIB_POOL_MIB;
    }
  });
});
