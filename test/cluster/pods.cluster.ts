import assert from 'node:assert/strict';
import fs from 'node:fs';
import { eventually } from '../editor/support/until';
import { codeOf, sh } from '../sessions/setup';
import { makeFolder } from '../support/folders';
import { startServer, valueOf } from '../support/sandbox';
import {
  apply,
  gatewaysForEachTest,
  get,
  kubectl,
  NAMESPACE,
  podOf,
  pods,
  runGateway,
  TOKEN,
} from './support';

const WAIT_MS = 60_000;
const deletePodOf = async (box) =>
  kubectl('delete', 'pod', (await podOf(box)).metadata.name, '-n', NAMESPACE);
const withResources = (resources) => ({ containers: [{ name: 'session', resources }] });

describe("a session's Pod", function () {
  this.timeout(240_000);
  const start = gatewaysForEachTest();

  it('is not root, has no privilege or service account, and has limits', async () => {
    const box = await (await start()).connect('ada');
    const { stdout } = await sh(
      box,
      `id -u; awk '/^(CapBnd|NoNewPrivs|Seccomp):/ { print $2 }' /proc/self/status
      ls -d {/var,}/run/secrets 2>/dev/null | wc -l; cat /sys/fs/cgroup/{memory/memory.limit_in_bytes,cpu/cpu.cfs_quota_us}`,
    );
    assert.deepEqual(stdout.trim().split('\n'), [
      '1000',
      '0'.repeat(16),
      '1',
      '2',
      '0',
      `${2 ** 31}`,
      '100000',
    ]);
  });

  it("refuses the gateway's token, and another Pod's", async () => {
    const gateway = await start();
    const [pod, other] = await Promise.all(
      ['ada', 'bob'].map(async (name) => podOf(await gateway.connect(name))),
    );
    const secrets = await get('secrets');
    const tokenOf = ({ metadata }) =>
      atob(secrets.find((it) => it.metadata.uid === metadata.ownerReferences[0].uid).data.token);
    const statusWith = async (token) => {
      const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{}' };
      return (await fetch(`http://${pod.status.podIP}:8000/list_session_keys`, request)).status;
    };
    assert.deepEqual(
      await Promise.all([TOKEN, tokenOf(other), tokenOf(pod)].map(statusWith)),
      [401, 401, 200],
    );
  });

  it("has its tools' packages from the image, and the gateway's limits", async () => {
    const box = await (await start({ flags: ['--disk-mib', '5', '--timeout', '20'] })).connect('ada');
    assert.equal(valueOf(await box.callTool('peek', { span: '2s' })), 2000);
    const { error } = await box.callTool('run_shell_command', { command: 'head -c 9M /dev/zero > big' });
    assert.match(error.message, /5 MiB of disk/);
  });

  it("answers AgentScope's requests, and keeps a sandbox's variables for the next Pod", async () => {
    const { post } = await start();
    const { data: identity } = await post('create', { environment: { COLOUR: 'teal' } });
    const colour = async () => {
      const call = { identity, tool_name: 'run_shell_command', arguments: { command: 'printf $COLOUR' } };
      return (await post('call_tool', call)).data.content.map(({ text }) => text).join('|');
    };
    const said = async (route) => (await post(route, { identity })).data;
    assert.equal(await colour(), 'teal|0');
    await deletePodOf({ id: identity });
    assert.deepEqual(
      [await said('get_status'), await said('check_health'), await pods()],
      ['exited', true, []],
    );
    assert.match(await colour(), /^teal\|.*its Pod was deleted.*\|0$/);

    const seen = [];
    for (const route of [
      'stop',
      'get_status',
      'start',
      'get_status',
      'release',
      'release',
      'start',
      'get_status',
    ])
      seen.push(await said(route));
    assert.deepEqual(seen, [true, 'exited', true, 'running', true, false, false, null]);
    assert.match((await post('list_tools', { identity })).detail, /There is no sandbox/);
  });

  it('expires when idle, with no gateway running, and not during a call', async () => {
    const first = await start({ flags: ['--pod-idle', '5'] });
    const box = await first.connect('ada');
    assert.equal((await sh(box, 'touch file; sleep 7; echo awake')).stdout, 'awake\n');
    await first.close();
    await eventually(async () => assert.equal((await podOf(box)).status.phase, 'Failed'), WAIT_MS);

    const again = await (await start()).connect('ada');
    const { stdout, notice } = await sh(again, 'ls -A');
    assert.deepEqual([again.id, stdout], [box.id, '']);
    assert.match(notice, /files and state were lost, because its Pod was idle and expired/);
  });

  it('goes when its Secret is deleted', async () => {
    const box = await (await start()).connect('ada');
    await kubectl('delete', 'secrets', '--all', '-n', NAMESPACE);
    await eventually(async () => assert.deepEqual(await pods(), []), WAIT_MS);
    assert.equal(codeOf(await box.callTool('run_shell_command', { command: 'true' })), 'NOT_FOUND');
    await assert.rejects(box.download('file'), { code: 'NOT_FOUND' });
  });

  it("keeps files in the template's volume until release, each session its own", async () => {
    const folder = makeFolder();
    fs.chmodSync(folder, 0o777);
    const [size, shared] = [{ storage: '1Gi' }, { accessModes: ['ReadWriteMany'], storageClassName: '' }];
    const metadata = { name: 'sessions', namespace: NAMESPACE };
    await apply({
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata,
      spec: { ...shared, capacity: size, hostPath: { path: folder } },
    });
    await apply({
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata,
      spec: { ...shared, resources: { requests: size } },
    });
    await kubectl('wait', '--for=jsonpath={.status.phase}=Bound', 'pvc/sessions', '-n', NAMESPACE);
    const spec = { volumes: [{ name: 'workspace', persistentVolumeClaim: { claimName: 'sessions' } }] };
    const stored = () =>
      fs.readdirSync(folder, { recursive: true }).flatMap((file) => file.split('/').slice(1));

    const first = await start({ spec, flags: ['--keep'] });
    const box = await first.connect('ada');
    await box.upload('notes', 'kept');
    assert.equal((await sh(await first.connect('bob'), 'ls -A')).stdout, '');
    await first.service.stop();
    await first.close();
    await deletePodOf(box);

    const second = await start({ spec, flags: ['--keep'] });
    const { stdout, notice } = await sh(await second.connect('ada'), 'cat notes');
    assert.deepEqual([stdout, stored()], ['kept', ['notes']]);
    assert.match(notice, /its Pod was deleted.*Files are kept/);
    await deletePodOf(box);
    assert.equal(await second.service.release({ sessionId: 'ada' }), true);
    assert.deepEqual(stored(), []);
  });

  it("runs in the template's runtime class", async () => {
    await apply({
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: 'plain' },
      handler: 'runc',
    });
    const box = await (await start({ spec: { runtimeClassName: 'plain' } })).connect('ada');
    assert.equal((await podOf(box)).spec.runtimeClassName, 'plain');
  });

  it('is not made past --max-sessions', async () => {
    const gateway = await start({ flags: ['--max-sessions', '1'] });
    await gateway.connect('ada');
    await assert.rejects(gateway.connect('bob'), /its limit is 1 sessions/);
    assert.equal((await gateway.connect('ada', 'filesystem')).type, 'filesystem');
  });

  describe('that cannot start gives its reason, and leaves nothing', () => {
    async function assertRefused(settings, reason) {
      const gateways = [await start(settings), await start(settings)];
      await Promise.all(gateways.map(({ connect }) => assert.rejects(connect('ada'), reason)));
      await eventually(async () => assert.deepEqual([await pods(), await get('secrets')], [[], []]), WAIT_MS);
    }

    it('where no node has room', () =>
      assertRefused(
        { spec: withResources({ limits: { cpu: '9000' } }) },
        /Unschedulable: .*Insufficient cpu/,
      ));

    it('where its image cannot be pulled', async () => {
      const registry = await startServer((_request, response) => response.writeHead(404).end());
      await assertRefused(
        { image: `127.0.0.1:${registry.port}/absent:1` },
        /(ErrImagePull|BackOff).*absent:1/,
      );
      registry.close();
    });

    it('where its program fails', () => {
      const containers = [{ name: 'session', command: ['bash', '-c', 'echo too old; exit 2'] }];
      return assertRefused({ spec: { containers } }, /exit code 2, after printing "too old"/);
    });
  });
});

describe('a gateway does not start', () => {
  const CASES = {
    'without rights in the namespace': [
      { namespace: 'default' },
      /cannot list resource "secrets"[^]*deploy\/gateway.yaml/,
    ],
    'with a misspelt field in its template': [
      { spec: { runtimeClass: 'gvisor' } },
      /unknown field "spec.runtimeClass"/,
    ],
    'with a runtime class that the cluster lacks': [
      { spec: { runtimeClassName: 'absent' } },
      /"absent" not found/,
    ],
  };
  for (const [title, [settings, reason]] of Object.entries(CASES)) {
    it(title, async () => {
      const { code, stderr } = await runGateway(settings).ended;
      assert.match(stderr, reason);
      assert.equal(code, 1);
    });
  }
});
