import assert from 'node:assert/strict';
import { eventually } from '../editor/support/until';
import { codeOf, py, sh } from '../sessions/setup';
import {
  API_SERVER_PID,
  gatewaysForEachTest,
  get,
  kubectl,
  NAMESPACE,
  podOf,
  pods,
  startGateway,
} from './support';

const uidsOf = (all) => all.map(({ metadata }) => metadata.uid).sort();

/** Resolves once the command runs. */
async function begin(box, command) {
  const { promise: running, resolve } = withResolvers();
  const outcome = box.callTool(
    'run_shell_command',
    { command: `echo begun; ${command}` },
    { onLog: resolve },
  );
  await Promise.race([running, outcome.then((early) => assert.fail(JSON.stringify(early)))]);
  return { outcome };
}

function withResolvers() {
  let resolve;
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

describe('two gateways with 20 sessions', function () {
  this.timeout(600_000);
  const names = Array.from({ length: 20 }, (_, at) => `user ${at}`);
  const gateways = [];
  const boxesAt = (gateway) => Promise.all(names.map((name) => gateway.connect(name)));
  const namesIn = (boxes) => Promise.all(boxes.map(async (box) => (await sh(box, 'cat name')).stdout));

  before(async () => {
    gateways.push(await startGateway(), await startGateway());
    await Promise.all(
      names.map(async (name, at) => (await gateways[at % 2].connect(name)).upload('name', name)),
    );
  });
  after(() => Promise.all(gateways.map(({ close }) => close())));

  it('each reach every session, in a Pod with a token of its own', async () => {
    for (const gateway of gateways) assert.deepEqual(await namesIn(await boxesAt(gateway)), names);
    assert.equal((await pods()).length, 20);
    assert.equal(new Set((await get('secrets')).map(({ data }) => data.token)).size, 20);
    assert.equal((await gateways[0].post('list_session_keys')).data.length, 20);
  });

  it('make one Pod for 50 connects at once', async () => {
    const creation = { sandbox_type: 'base', meta: { session_ctx_id: 'crowd_' } };
    // Toolcrib's client would send one session's connects in turn.
    const replies = await Promise.all(
      Array.from({ length: 50 }, (_, at) => gateways[at % 2].post('create', creation)),
    );
    const { id } = await gateways[0].connect('crowd');
    assert.deepEqual([...new Set(replies.map(({ data }) => data))], [id]);
    assert.equal(replies.filter(({ reused }) => !reused).length, 1);
    assert.equal((await get('pods')).length, 21);
    assert.equal(await gateways[1].service.release({ sessionId: 'crowd' }), true);
  });

  it('lose only the calls under way when one is killed', async () => {
    const [doomed, other] = gateways;
    const before = uidsOf(await pods());
    const box = await doomed.connect(names[0]);
    await py(box, 'kept = 41');
    const { outcome } = await begin(box, 'sleep 600');
    const halfMade = doomed.connect('half made').catch(() => undefined);
    await eventually(async () => assert.equal((await get('secrets')).length, 21));
    await doomed.close('SIGKILL');
    assert.equal(codeOf(await outcome), 'REMOTE_FAILED');
    await halfMade;

    assert.deepEqual(await py(await other.connect(names[0]), 'print(kept + 1)'), { stdout: '42\n' });
    assert.equal((await sh(await other.connect('half made'), 'echo whole')).stdout, 'whole\n');
    await other.service.release({ sessionId: 'half made' });
    gateways[0] = await startGateway();
    assert.deepEqual(await namesIn(await boxesAt(gateways[0])), names);
    assert.deepEqual(uidsOf(await pods()), before);
  });

  it('replace a Pod that is deleted during a call, and say once what was lost', async () => {
    const boxes = await Promise.all(gateways.map((gateway) => gateway.connect(names[1])));
    const { outcome } = await begin(boxes[0], 'sleep 600');
    await kubectl('delete', 'pod', (await podOf(boxes[0])).metadata.name, '-n', NAMESPACE, '--wait=false');
    assert.match((await outcome).error.message, /Pod was lost during the call/);

    const results = await Promise.all(boxes.map((box) => sh(box, 'ls -A')));
    assert.deepEqual(
      results.map(({ stdout }) => stdout),
      ['', ''],
    );
    assert.deepEqual(
      results.flatMap(({ notice }) => notice ?? []),
      ["The session's files and state were lost, because its Pod was deleted. It has started empty."],
    );
    await boxes[0].upload('name', names[1]);
    assert.deepEqual(await namesIn(await boxesAt(gateways[1])), names);
    assert.equal((await pods()).length, 20);
  });

  it('go on with calls while the API server is paused, and connect again after it', async () => {
    const before = uidsOf(await pods());
    const boxes = await boxesAt(gateways[1]);
    process.kill(Number(API_SERVER_PID), 'SIGSTOP');
    try {
      const refusal = assert.rejects(
        gateways[0].connect('latecomer'),
        /Cannot reach Kubernetes's API server/,
      );
      assert.deepEqual(await namesIn(boxes), names);
      await refusal;
    } finally {
      process.kill(Number(API_SERVER_PID), 'SIGCONT');
    }
    await eventually(() => kubectl('get', '--raw', '/readyz'));
    assert.deepEqual(uidsOf(await pods()), before);
    assert.equal((await sh(await gateways[0].connect('latecomer'), 'echo in')).stdout, 'in\n');
  });

  it('leave nothing after a cleanup', async () => {
    assert.equal((await gateways[0].post('cleanup')).status, 200);
    assert.deepEqual([await pods(), await get('secrets')], [[], []]);
  });
});

describe('a gateway that is told to stop', function () {
  this.timeout(180_000);
  const start = gatewaysForEachTest();

  it('lets calls finish, and releases nothing', async () => {
    const gateway = await start();
    const { outcome } = await begin(await gateway.connect('ada'), 'sleep 1; echo done > file');
    assert.equal((await gateway.close()).code, 0);
    assert.equal((await outcome).ok, true);
    assert.equal((await sh(await (await start()).connect('ada'), 'cat file')).stdout, 'done\n');
  });
});
