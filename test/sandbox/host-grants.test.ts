import assert from 'node:assert/strict';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import fc from 'fast-check';
import { NO_GRANTS } from '../../src/model/grants';
import { isInsideAny } from '../../src/base/paths';
import { intersectGrants } from '../../src/access/grant-rules';
import { Broker } from '../../src/sandbox/network/broker';
import {
  coversHosts,
  howGranted,
  isLocalAddress,
  parseHostGrant,
} from '../../src/sandbox/network/host-grants';
import { makeFolder } from '../support/folders';
import { startServer } from '../support/sandbox';
import { startNameServer } from './walls/world';

const labels = fc.array(fc.constantFrom('a', 'b', 'ab'), { minLength: 1, maxLength: 3 });
const address = fc.record({ host: labels.map((parts) => parts.join('.')), port: fc.constantFrom(80, 8080) });
const grant = fc.oneof(
  { weight: 1, arbitrary: fc.constant('*') },
  {
    weight: 12,
    arbitrary: fc
      .tuple(address, fc.boolean(), fc.boolean())
      .map(([{ host, port }, wild, anyPort]) => `${wild ? '*.' : ''}${host}${anyPort ? '' : `:${port}`}`),
  },
);
const seeded = { seed: 7, numRuns: 500 };

describe('Host grants', () => {
  it('are stored in one spelling', () => {
    const given = ['API.Example.test.', '*.例子.test:443', '0x7f.1', '::1', '[0:0::1]:80'];
    assert.deepEqual(given.map(parseHostGrant), [
      'api.example.test',
      '*.xn--fsqu00a.test:443',
      '127.0.0.1',
      '[::1]',
      '[::1]:80',
    ]);
    for (const bad of ['a b', 'a:99999', '*.', '*a.test', 'a.*.test', '*.10.0.0.1', 'me@a.test']) {
      assert.throws(() => parseHostGrant(bad), { code: 'INVALID_PARAMS' }, bad);
    }
    assert.throws(() => parseHostGrant('https://a.test/x'), { hint: 'Name the host alone: a.test.' });
  });

  it('are parsed to a fixed point, or refused with a code', () => {
    const text = fc.string({ unit: fc.constantFrom(...'aZ09.:*[]-_/@% é') });
    const property = fc.property(text, (given) => {
      let stored;
      try {
        stored = parseHostGrant(given);
      } catch (error) {
        return assert.equal(error.code, 'INVALID_PARAMS');
      }
      assert.equal(parseHostGrant(stored), stored);
    });
    fc.assert(property, seeded);
  });

  it('match whole labels and ports', () => {
    const property = fc.property(grant, address, (text, { host, port }) => {
      const pattern = text.replaceAll('.', '\\.').replace('*', '.+') + (/:|^\*$/.test(text) ? '' : ':\\d+');
      assert.equal(!!howGranted([text], { host, port }), new RegExp(`^${pattern}$`).test(`${host}:${port}`));
    });
    fc.assert(property, seeded);
  });

  it('never allow more once they are intersected, and neither do paths', () => {
    const file = labels.map((parts) => path.resolve('/', ...parts));
    const grants = fc
      .record({ net: fc.array(grant), read: fc.array(file), write: fc.array(file) })
      .map((some) => ({ ...NO_GRANTS, ...some }));
    const property = fc.property(grants, grants, address, file, (first, second, where, target) => {
      const both = intersectGrants(first, second);
      for (const each of [first, second]) {
        assert.ok(both.net.every((host) => coversHosts(each.net, host)));
        if (howGranted(both.net, where)) assert.ok(howGranted(each.net, where));
      }
      const reads = ({ read, write }) => isInsideAny(target, [...read, ...write]);
      const writes = ({ write }) => isInsideAny(target, write);
      for (const may of [reads, writes]) assert.equal(may(both), may(first) && may(second));
    });
    fc.assert(property, seeded);
  });

  it('know a local address in each of its spellings', () => {
    const local = [
      '127.0.0.1',
      '10.1.2.3',
      '169.254.0.1',
      '172.31.0.1',
      '::1',
      '::',
      '::ffff:192.168.0.1',
      'fd00::1',
      'fe80::1%lo',
      '64:ff9b::a00:1',
    ];
    assert.deepEqual(
      local.filter((ip) => !isLocalAddress(ip)),
      [],
    );
    assert.deepEqual(
      ['203.0.113.1', '172.32.0.1', '2001:db8::1', '::ffff:203.0.113.1'].filter(isLocalAddress),
      [],
    );
  });

  it('do not let a wildcard reach loopback through a name, though the name itself may', async () => {
    const [server, names] = [await startServer(), await startNameServer('127.0.0.1')];
    const resolver = new Resolver();
    resolver.setServers([`127.0.0.1:${names.port}`]);
    const lookUp = async (host) => (await resolver.resolve4(host)).map((ip) => ({ address: ip, family: 4 }));
    const target = `inner.tools.test:${server.port}`;
    const seen = [];
    for (const granted of ['*.tools.test', 'inner.tools.test']) {
      const broker = new Broker(`${makeFolder()}/socket`, [granted], lookUp);
      broker.onDenied = (denied) => seen.push(denied);
      const [answer] = await once(
        http.get({ socketPath: broker.socketPath, path: `http://${target}/` }),
        'response',
      );
      seen.push([answer.statusCode, server.connections]);
      broker.dispose();
    }
    names.close();
    assert.deepEqual(seen, [target, [403, 0], [200, 1]]);
  });
});
