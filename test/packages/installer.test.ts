import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { create } from 'tar';
import { writeFiles } from '../support/folders';
import { namesIn, release, useInstaller } from './setup';

const load = (toolbox, name) => require(path.join(toolbox.folder, 'node_modules', name));

describe('Installer', () => {
  const world = useInstaller([
    release('left', '1.0.0', { dependencies: { '@acme/inner': '^2' } }),
    release('@acme/inner', '2.1.0'),
    release('right', '1.0.0', { engines: { node: '>=18' } }),
    release('right', '2.0.0'),
    release('native', '1.0.0', { scripts: { postinstall: `node -e "fs.writeFileSync('built', '')"` } }),
  ]);

  it('does nothing for a script with no packages', async () => {
    assert.equal(await world.ensure({}), undefined);
    assert.equal(fs.existsSync(world.home), false);
  });

  it('installs ranges, tags and what they need, with progress', async () => {
    const progress = [];
    const toolbox = await world.ensure(
      { left: '^1', right: 'latest' },
      { onProgress: (p) => progress.push(p) },
    );
    assert.deepEqual(toolbox.versions, { left: '1.0.0', right: '2.0.0' });
    assert.equal(load(toolbox, '@acme/inner'), '@acme/inner 2.1.0');
    assert.match(path.relative(world.home, toolbox.folder), /^toolbox.demo-[0-9a-f]+$/);
    assert.deepEqual(progress.at(-1), { step: 3, total: 3, message: 'Installing left, right' });
  });

  it('serves an unchanged declaration offline, in any order, with no install', async () => {
    const first = await world.ensure({ left: '1', right: '1' });
    await world.registry.close();
    assert.deepEqual(await world.ensure({ right: '1', left: '1' }, { onProgress: assert.fail }), first);
    assert.deepEqual(world.open().installed(world.request({ left: '1', right: '1' })), first);
    assert.equal(world.open().installed(world.request({ left: '1' })), undefined);
  });

  it('keeps versions when another package is added, and moves on at a reinstall', async () => {
    await world.ensure({ left: '^1' });
    world.registry.publish(release('left', '1.1.0'));
    const declared = { left: '^1', right: '1' };
    const added = await world.ensure(declared);
    assert.equal(added.versions.left, '1.0.0');
    const fresh = await world.ensure(declared, { reinstall: true });
    assert.equal(fresh.versions.left, '1.1.0');
    assert.notEqual(fresh.id, added.id);
    assert.equal(namesIn(world.home, 'cache', 'pnpm', 'store', 'v10', 'projects').length, 1);
  });

  it('installs again when the toolbox was deleted', async () => {
    const installer = world.open();
    fs.rmSync((await installer.ensure(world.request({ right: '1' }))).folder, { recursive: true });
    assert.equal(load(await installer.ensure(world.request({ right: '1' })), 'right'), 'right 1.0.0');
  });

  it('keeps a superseded toolbox until its last user is done', async () => {
    const [first, reader, updater] = [world.open(), world.open(), world.open()];
    await first.ensure(world.request({ right: '1' }));
    const old = await reader.ensure(world.request({ right: '1' }));
    await first.dispose();
    const current = await updater.ensure(world.request({ right: '2' }));
    await updater.dispose();
    assert.equal(load(old, 'right'), 'right 1.0.0');
    await reader.dispose();
    assert.deepEqual(namesIn(world.home, 'toolbox'), [current.id]);
    assert.deepEqual(namesIn(world.home, 'leases'), []);
  });

  it('runs no install script or hook, whatever the settings say, and reports the skipped build', async () => {
    const hook = path.join(world.user, 'hook.cjs');
    writeFiles(world.user, { 'hook.cjs': 'throw new Error("the hook ran");' });
    fs.appendFileSync(
      path.join(world.user, '.npmrc'),
      `ignore-scripts=false\ndangerously-allow-all-builds=true\nglobal-pnpmfile=${hook}\n`,
    );
    const toolbox = await world.ensure({ native: '1' });
    assert.deepEqual(toolbox.pendingBuilds, ['native']);
    assert.deepEqual(namesIn(toolbox.folder, 'node_modules', 'native').sort(), ['index.js', 'package.json']);
  });

  it('is not led astray by a project around the home, or by settings meant for projects', async () => {
    const around = writeFiles(path.dirname(world.home), {
      'pnpm-workspace.yaml': 'packages: ["**"]',
      'package.json': '{"packageManager":"yarn@4.0.0"}',
    });
    const settings = [
      'node-linker=pnp',
      'lockfile=false',
      'frozen-lockfile=true',
      'lockfile-only=true',
      'global=true',
      'loglevel=silent',
      'modules-dir=other',
    ];
    fs.appendFileSync(path.join(world.user, '.npmrc'), settings.join('\n'));
    Object.assign(world.env, { CI: 'true', NPM_CONFIG_WORKSPACE_DIR: around });
    assert.equal(load(await world.ensure({ right: '1' }), 'right'), 'right 1.0.0');
    assert.equal(fs.existsSync(path.join(around, 'node_modules')), false);
  });

  it('refuses anything but a registry range, directly or indirectly', async () => {
    const elsewhere = await world.serve([release('right', '1.0.0')]);
    const tarball = `${elsewhere.url}right/-/right-1.0.0.tgz`;
    for (const range of [tarball, 'file:../x', 'link:..']) {
      await assert.rejects(world.ensure({ right: range }), { code: 'INSTALL_FAILED', message: /right/ });
    }
    world.registry.publish(release('detour', '1.0.0', { dependencies: { right: tarball } }));
    await assert.rejects(world.ensure({ detour: '1' }), {
      code: 'INSTALL_FAILED',
      message: /detour.*not in a registry/,
    });
    assert.deepEqual(namesIn(world.home, 'toolbox'), []);
  });

  it("refuses a package that depends on one of the host's folders", async () => {
    const local = writeFiles(path.join(world.user, 'private'), {
      'package.json': '{"name":"private","version":"1.0.0"}',
    });
    for (const protocol of ['file', 'link']) {
      world.registry.publish(
        release(protocol, '1.0.0', { dependencies: { private: `${protocol}:${local}` } }),
      );
      await assert.rejects(world.ensure({ [protocol]: '1' }), {
        code: 'INSTALL_FAILED',
        message: new RegExp(`${protocol}@1.0.0.*not in a registry`),
      });
    }
  });

  it('refuses a local source that comes as an optional, peer or packed dependency, or under another name', async () => {
    const manifest = '{"name":"private","version":"1.0.0"}';
    const local = writeFiles(path.join(world.user, 'my files'), { 'package/package.json': manifest });
    create({ file: path.join(local, 'a.tgz'), cwd: local, gzip: true, sync: true }, ['package']);
    const ways = {
      optional: { optionalDependencies: { alias: `file:${local}/package` } },
      peer: { peerDependencies: { private: `link:${local}/package` } },
      packed: { dependencies: { private: `file:${local}/a.tgz` } },
      bare: { dependencies: { private: `${local}/package` } },
    };
    for (const [name, needs] of Object.entries(ways)) {
      world.registry.publish(release(name, '1.0.0', needs));
      await assert.rejects(world.ensure({ [name]: '1' }), { message: /not in a registry/ }, name);
    }
  });
});
