// What needs no cluster. The rest is in test/cluster.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Arguments } from '../../src/frontends/serve/arguments';
import { gatewayResponder } from '../../src/frontends/serve/kubernetes/gateway';
import { PodTemplate } from '../../src/frontends/serve/kubernetes/pod-template';
import { hashOf, newRecord } from '../../src/frontends/serve/kubernetes/records';
import { shippedFile } from '../../src/shipped';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

const GATEWAY = ['--kubernetes', 'sessions', '--image', 'tools:1'];

const templateOf = (text) => {
  const file = `${makeFolder({ 'pod.yaml': text })}/pod.yaml`;
  return new PodTemplate({ image: 'tools:1', file, flags: [] });
};
const podFrom = (text) => templateOf(text).podFor(newRecord(hashOf('ada'), 'ada'));

describe('serve --kubernetes', () => {
  const REFUSED = [
    [['--kubernetes', 'sessions'], /needs --image/],
    [['--image', 'tools:1'], /need --kubernetes/],
    [['--kubernetes', '', '--image', 'tools:1'], /cannot be a namespace/],
    [[...GATEWAY, '--allow-net', 'example.com'], /NetworkPolicy/],
    [[...GATEWAY, '--keep'], /--keep needs a volume/],
    [[...GATEWAY, '--keep', '--pod-template', 'scratch.yaml'], /--keep needs a volume/],
    [[...GATEWAY, '--pod-template', 'absent.yaml'], /absent.yaml cannot be read/],
    [GATEWAY, /Cannot find a cluster/],
  ];
  for (const [args, reason] of REFUSED) {
    it(`refuses ${args.join(' ')}`, async () => {
      const folder = makeFolder({ 'scratch.yaml': 'spec: { volumes: [{ name: workspace, emptyDir: {} }] }' });
      // A file that is not there, so that no cluster of the developer's is asked.
      const { code, stderr } = await commandLine(folder, { env: { KUBECONFIG: 'absent' } }).run([
        'serve',
        ...args,
      ]);
      assert.match(stderr, reason);
      assert.notEqual(code, 0);
    });
  }

  it("reads a session's key under both names that AgentScope's clients give it", async () => {
    const { routes } = gatewayResponder({ sessions: { idsOf: async (key) => [`id of ${key}`] } });
    for (const body of [{ session_ctx_id: 'ada' }, { args: 'ada' }]) {
      const reply = await routes.get('get_session_mapping').answer({ args: new Arguments(body) });
      assert.deepEqual(reply, { data: ['id of ada'] });
    }
  });

  it('is alone in loading the Kubernetes client', () => {
    const bundles = fs.readdirSync(shippedFile()).filter((name) => name.endsWith('.js'));
    const naming = (text) =>
      bundles.filter((name) => fs.readFileSync(shippedFile(name), 'utf8').includes(text));
    assert.deepEqual(naming('KUBERNETES_SERVICE_HOST'), ['lib-kubernetes.js']);
    assert.deepEqual(naming('./lib-kubernetes'), ['cli-main.js']);
  });
});

describe('a Pod template', () => {
  it('may not open the Pod, or be something else', () => {
    const container = (text) =>
      `spec: { containers: [{ name: a }, { name: b, securityContext: { ${text} } }] }`;
    for (const [text, reason] of [
      [container('privileged: true'), /spec.containers.1.securityContext.privileged/],
      [container('capabilities: { add: [SYS_ADMIN] }'), /capabilities/],
      [container('runAsUser: 0'), /runAsUser/],
      ['spec: { securityContext: { runAsNonRoot: false } }', /runAsNonRoot/],
      ['spec: { hostNetwork: true }', /hostNetwork/],
      ['spec: { automountServiceAccountToken: true }', /automount/],
      [
        'spec: { volumes: [{ projected: { sources: [{ serviceAccountToken: {} }] } }] }',
        /serviceAccountToken/,
      ],
      ['kind: Deployment', /must be a Pod/],
      ['runtimeClassName: gvisor', /must be a Pod/],
      ['', /must be a Pod/],
      ['spec: { containers: session }', /list of objects as `containers`/],
      ['spec: [', /cannot be read/],
    ])
      assert.throws(() => templateOf(text), reason);
  });

  it('changes a limit and keeps the others', () => {
    const { resources } = podFrom('spec: { containers: [{ resources: { limits: { memory: 128Mi } } }] }').spec
      .containers[0];
    assert.deepEqual(
      [resources.limits.memory, resources.limits.cpu, resources.requests.memory],
      ['128Mi', '1', undefined],
    );
  });

  it('gives each session a folder in the volume that it mounts at /workspace', () => {
    const { metadata, spec } = podFrom(`spec:
      containers: [{ volumeMounts: [{ name: files, mountPath: /workspace, subPath: agents }] }]
      volumes: [{ name: files, persistentVolumeClaim: { claimName: files } }]`);
    assert.deepEqual(spec.containers[0].volumeMounts, [
      { name: 'files', mountPath: '/workspace', subPath: `agents/${metadata.name}` },
    ]);
    assert.equal(spec.volumes.length, 1);
  });
});
