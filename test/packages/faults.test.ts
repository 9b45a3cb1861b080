import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { program } from '../store/processes';
import { namesIn, release, useInstaller } from './setup';

const FAULTS = {
  401: [(_request, response) => response.writeHead(401).end(), /refused access.*401/],
  404: [(_request, response) => response.writeHead(404).end(), /does not have it.*404/],
  500: [(_request, response) => response.writeHead(500).end(), /registry failed.*500/],
  'a login page': [(_request, response) => response.end('<html>Sign in</html>'), /not a registry's/],
  'half a tarball': [
    (_request, response, tarball) => tarball && response.end(tarball.subarray(0, tarball.length / 2)),
    /cut short or damaged/,
  ],
  'a dropped connection': [(request) => request.socket.destroy(), /cannot be reached/],
};

describe('installs under faults', () => {
  const world = useInstaller([release('good', '1.0.0'), release('next', '1.0.0')]);
  let host;

  before(() => {
    host = program(`
      const { home, env, request } = JSON.parse(process.argv[2]);
      const installer = new (require('./packages/installer').Installer)(new (require('./store/store').Store)(home), { env });
      installer.ensure(request).then(({ id }) => console.log(id), (error) => console.log(error.code, error.message));`);
  });

  const startHost = (dependencies, wrapper) =>
    host(
      [JSON.stringify({ home: world.home, env: world.env, request: world.request(dependencies) })],
      wrapper,
    );

  /** Leaves the next request unanswered. `gone` settles when the process that sent it has ended. */
  const hang = () =>
    new Promise((resolve) => {
      world.registry.intercept = (request) => {
        resolve({ gone: new Promise((closed) => request.socket.on('close', closed)) });
        return true;
      };
    });

  for (const [fault, [intercept, cause]] of Object.entries(FAULTS)) {
    it(`names the package and the cause for ${fault}, keeps the last install, and recovers`, async () => {
      const good = await world.ensure({ good: '1' });
      world.registry.intercept = intercept;
      await assert.rejects(world.ensure({ next: '1' }), (error) => {
        assert.equal(error.code, 'INSTALL_FAILED');
        assert.match(error.message, /^Cannot install next@1[^\n]*$/);
        assert.match(error.message, cause);
        return true;
      });
      assert.deepEqual(await world.ensure({ good: '1' }), good);
      assert.deepEqual(namesIn(world.home, 'staging'), []);
      world.registry.intercept = undefined;
      assert.equal((await world.ensure({ next: '1' })).versions.next, '1.0.0');
    });
  }

  it('names the latest version when none fits, and who needs a missing package', async () => {
    await assert.rejects(world.ensure({ good: '^9' }), {
      message: /good@\^9: no version fits/,
      hint: /1\.0\.0/,
    });
    world.registry.publish(release('outer', '1.0.0', { dependencies: { absent: '1' } }));
    await assert.rejects(world.ensure({ outer: '1' }), { message: /absent@1 \(needed by outer@1\.0\.0\)/ });
  });

  it('gives up on a silent registry once, for all who wait', async () => {
    void hang();
    const calls = [1, 2, 3].map(() => world.open({ silenceMs: 4000 }).ensure(world.request({ next: '1' })));
    await Promise.all(
      calls.map((call) => assert.rejects(call, { code: 'INSTALL_FAILED', message: /next@1.*sent nothing/ })),
    );
    // On a busy machine the time can be up before the one request is sent.
    assert.ok(world.registry.requests.length <= 1);
  });

  it('does not take a slow download for silence', async () => {
    world.registry.intercept = (_request, response, tarball) => {
      if (!tarball) return false;
      let sent = 0;
      const drip = setInterval(() => {
        response.write(tarball.subarray(sent, (sent += Math.ceil(tarball.length / 24))));
        if (sent >= tarball.length) response.end();
      }, 250);
      return response.on('close', () => clearInterval(drip));
    };
    assert.ok(await world.open({ silenceMs: 4000 }).ensure(world.request({ next: '1' })));
  });

  for (const how of ['a signal', 'dispose']) {
    it(`is cancelled by ${how}, leaving no process or folder`, async () => {
      const [installer, stop, asked] = [world.open(), new AbortController(), hang()];
      const call = installer.ensure(world.request({ next: '1' }), { signal: stop.signal });
      const refused = assert.rejects(call, { code: 'CANCELLED' });
      const { gone } = await asked;
      await (how === 'dispose' ? installer.dispose() : stop.abort());
      await Promise.all([refused, gone]);
      assert.deepEqual(namesIn(world.home, 'staging'), []);
    });
  }

  it('ends pnpm when the host is killed, and the next install clears up', async () => {
    const asked = hang();
    const { child, ended } = startHost({ next: '1' });
    const { gone } = await asked;
    child.kill('SIGKILL');
    // pnpm's own timeout would hang up too, after a minute.
    const late = once(AbortSignal.timeout(20_000), 'abort').then(() => 'still running');
    assert.notEqual(await Promise.race([gone, late]), 'still running');
    await ended;
    assert.equal(namesIn(world.home, 'staging').length, 1);
    world.registry.intercept = undefined;
    await world.ensure({ next: '1' });
    assert.deepEqual(namesIn(world.home, 'staging'), []);
  });

  it('installs once for ten processes at once', async () => {
    const ids = await Promise.all(Array.from({ length: 10 }, () => startHost({ next: '1' }).ended));
    assert.deepEqual([...new Set(ids)], namesIn(world.home, 'toolbox'));
    assert.equal(world.registry.requests.length, 2);
  });

  it('explains a full or read-only home, and still serves what is installed there', async function () {
    const everything = ['--dev-bind', '/', '/'];
    const works = spawnSync('bwrap', [...everything, 'true']).status === 0;
    if (!works && !(process.env.CI && process.platform === 'linux')) this.skip();
    const good = await world.ensure({ good: '1' });
    const readOnly = ['bwrap', ...everything, '--ro-bind', world.home, world.home];
    assert.equal(await startHost({ good: '1' }, readOnly).ended, good.id);
    assert.match(await startHost({ next: '1' }, readOnly).ended, /^INSTALL_FAILED .*read-only/);

    world.registry.publish({ name: 'heavy', version: '1.0.0', files: { blob: randomBytes(1e6) } });
    const small = ['bwrap', ...everything, '--size', '262144', '--tmpfs', world.home];
    assert.match(await startHost({ heavy: '1' }, small).ended, /^INSTALL_FAILED .*heavy.*disk is full/);
    assert.ok(fs.existsSync(good.folder));
  });
});
