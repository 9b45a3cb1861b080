import assert from 'node:assert/strict';
import { sh } from '../sessions/setup';
import { clientOf, get, kubectl, NAMESPACE, podOf, TOKEN } from './support';

describe('the manifests in deploy/', function () {
  this.timeout(400_000);
  after(() => kubectl('scale', 'deployment/gateway', '-n', 'toolcrib', '--replicas=0'));

  it('run two gateways, whose Pods are those that the NetworkPolicy lets in', async () => {
    await kubectl(
      'create',
      'secret',
      'generic',
      'gateway-token',
      '-n',
      'toolcrib',
      `--from-literal=token=${TOKEN}`,
    );
    await kubectl('rollout', 'status', 'deployment/gateway', '-n', 'toolcrib', '--timeout=300s');
    const gateways = await get('pods', 'toolcrib');
    const [first, second] = await Promise.all(
      gateways.map(({ status }) => clientOf(`http://${status.podIP}:8000`)),
    );
    const box = await first.connect('ada');
    await box.upload('note', 'shared');
    assert.equal((await sh(await second.connect('ada'), 'cat note')).stdout, 'shared');

    const selects = ({ matchLabels }, { metadata }) =>
      Object.entries(matchLabels).every(([name, value]) => metadata.labels[name] === value);
    const [denial, { spec }] = await get('networkpolicies');
    const [[{ podSelector }], pod] = [spec.ingress[0].from, await podOf(box)];
    assert.deepEqual(denial.spec, { podSelector: {}, policyTypes: ['Ingress', 'Egress'] });
    assert.deepEqual(
      [selects(spec.podSelector, pod), selects(podSelector, gateways[0]), selects(podSelector, pod)],
      [true, true, false],
    );
    await first.service.stop();
  });

  it("give the gateway rights in the sessions' namespace alone", async () => {
    const rightsIn = async (namespace) => {
      const list = await kubectl(
        'auth',
        'can-i',
        '--list',
        '-n',
        namespace,
        '--as',
        'system:serviceaccount:toolcrib:gateway',
      );
      // Every account may ask about itself, and read some URLs.
      return list
        .split('\n')
        .filter((line) => /^(?!selfsubject)[a-z*]/.test(line))
        .map((line) => line.replace(/( +\[\])+ +/, ' '))
        .sort();
    };
    assert.deepEqual(await rightsIn(NAMESPACE), [
      'pods [get create delete]',
      'secrets [get list create update delete]',
    ]);
    assert.deepEqual(await rightsIn('toolcrib'), []);
  });
});
