import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { killTree, processTree } from '../../src/sandbox/process-tree';
import { shippedFile } from '../../src/shipped';
import { realPathOf } from '../../src/base/real-path';
import { until } from '../editor/support/until';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';
import { atEachLevel, processesWith, toolWith, valueOf } from '../support/sandbox';

const WRITER = toolWith(`const { storage } = this.api;
  while (params.forever) { storage.setItem('n', (storage.getItem('n') ?? 0) + 1); console.log(storage.getItem('n')); }
  if (params.set) storage.setItem('n', params.set);
  return storage.getItem('n');`);

/** The command line as a process, optionally behind `mounts` of an outer bubblewrap. */
function command(workspace, params, mounts) {
  const run = [
    process.execPath,
    shippedFile('cli.js'),
    'run',
    't',
    '--json',
    '--params',
    JSON.stringify(params),
  ];
  const [program, ...args] = mounts ? ['bwrap', '--dev-bind', '/', '/', ...mounts, ...run] : run;
  const env = { ...process.env, TOOLCRIB_HOME: workspace.store.home, LC_PAPER: workspace.root };
  return [program, args, { cwd: workspace.root, env }];
}

const outcomeOf = (...given) =>
  new Promise((resolve) => execFile(...command(...given), (_error, json) => resolve(JSON.parse(json))));

if (process.platform === 'linux') {
  atEachLevel('Faults during a call', (_level, open) => {
    it('keep every acknowledged write when the child is killed', async () => {
      const workspace = open({ 't.tool.js': WRITER }, { keepWarm: false });
      const before = processTree(process.pid);
      let written = 0;
      const onLog = ({ message }) => {
        written = Number(message);
        if (written === 5)
          killTree(
            processTree(process.pid).findLast(
              (pid) => !before.includes(pid) && realPathOf(`/proc/${pid}/exe`) === process.execPath,
            ),
          );
      };
      assert.equal((await workspace.run('t', { forever: true }, { onLog })).error.code, 'CRASHED');
      assert.ok(valueOf(await workspace.run('t')) >= written);
    });

    it('keep every acknowledged write when the host is killed, and leave no process or folder', async () => {
      const workspace = open({ 't.tool.js': WRITER });
      const host = spawn(...command(workspace, { forever: true }));
      await once(host.stderr, 'data');
      host.kill('SIGKILL');
      await until('every process to end', () => processesWith(`LC_PAPER=${workspace.root}`).length === 0);
      assert.ok(valueOf(await outcomeOf(workspace, {})) >= 1);
      assert.deepEqual(
        fs
          .readdirSync(require('node:os').tmpdir())
          .filter((name) => new RegExp(`^toolcrib-\\w+-${host.pid}-`).test(name)),
        [],
      );
    });

    it('name a read-only home or a full disk, and lose nothing', async () => {
      const workspace = open({ 't.tool.js': WRITER });
      const { home } = workspace.store;
      valueOf(await workspace.run('t', { set: 1 }));
      const readOnly = ['--ro-bind', home, home];
      assert.equal(valueOf(await outcomeOf(workspace, {}, readOnly)), 1);
      assert.match((await outcomeOf(workspace, { set: 2 }, readOnly)).error.message, /read-only/);
      const full = await outcomeOf(workspace, { set: 'x'.repeat(100_000) }, [
        '--size',
        '65536',
        '--tmpfs',
        home,
      ]);
      assert.match(full.error.message, /disk is full/);
      assert.equal(valueOf(await workspace.run('t')), 1);
    });

    it('name the package when the installer is killed, and the next run installs it', async () => {
      const registry = await startRegistry([
        { name: 'one', version: '1.0.0', files: { 'index.js': 'module.exports = 1;' } },
      ]);
      const tool = toolWith(`return require('one');`, `getDependencies: () => ['one'],`);
      const workspace = open({ '.npmrc': `registry=${registry.url}`, 't.tool.js': tool });
      const installers = () => processesWith(`--store-dir=${workspace.store.home}`);
      registry.intercept = (_request, _response, tarball) =>
        tarball && installers().every((pid) => process.kill(Number(pid), 'SIGKILL'));
      const { error } = await workspace.run('t');
      assert.deepEqual([error.code, installers()], ['INSTALL_FAILED', []]);
      assert.match(error.message, /one.*SIGKILL/s);
      registry.intercept = undefined;
      assert.equal(valueOf(await workspace.run('t')), 1);
      await registry.close();
    });

    it('do not come of ten first runs at once', async () => {
      const registry = await startRegistry([
        { name: 'one', version: '1.0.0', files: { 'index.js': 'module.exports = 1;' } },
      ]);
      const body = `const { storage } = this.api, one = require('one'); storage.setItem('n', storage.getItem('n') + one); return storage.getItem('n');`;
      const workspace = open(
        {
          '.npmrc': `registry=${registry.url}`,
          't.tool.js': toolWith(body, `getDependencies: () => ['one'],`),
        },
        { home: makeFolder() },
      );
      const outcomes = await Promise.all(Array.from({ length: 10 }, () => outcomeOf(workspace, {})));
      await registry.close();
      assert.deepEqual(
        outcomes.map(valueOf).sort((a, b) => a - b),
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
      );
      assert.equal(registry.requests.filter(({ path }) => path.endsWith('.tgz')).length, 1);
    });
  });
}
