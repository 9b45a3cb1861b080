import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../editor/support/until';
import { assertFails } from '../run/setup';
import { writeFiles } from '../support/folders';
import { startRegistry } from '../support/registry';
import { atEachLevel, processesWith, startServer, valueOf } from '../support/sandbox';
import { configOf, COUNTER, installSdk, plainServer, sdkServer, textOf } from './setup';

async function said(workspace, target, params?, options?) {
  const outcome = await workspace.run(target, params, options);
  valueOf(outcome);
  return textOf(outcome);
}

const namesIn = async (workspace) => (await workspace.list()).map(({ name }) => name);
const mine = (tools, prelude?, fields = {}) => ({
  ...configOf({ mine: { file: 'server.js', ...fields } }),
  'server.js': plainServer(tools, prelude),
});

atEachLevel('an MCP server', (level, open) => {
  it('is listed by itself until it has been asked, and again once its source has changed', async () => {
    const workspace = open({ ...mine(COUNTER, "require('./step');"), 'step.js': '' });
    assert.deepEqual(await namesIn(workspace), ['mine']);
    assert.equal(await said(workspace, 'mine/count'), '1');
    assert.deepEqual(await namesIn(workspace), ['mine/count']);
    writeFiles(workspace.root, { 'step.js': '// edited' });
    assert.deepEqual(await namesIn(workspace), ['mine']);
    assert.equal(await said(workspace, 'mine/count'), '1');
  });

  it('keeps its state over calls, bad input, a hung call and edits to other servers', async () => {
    const workspace = open(mine({ ...COUNTER, wait: 'await new Promise(() => {});' }));
    const firsts = await Promise.all([1, 2, 3].map(() => said(workspace, 'mine/count')));
    assert.deepEqual(firsts.sort(), ['1', '2', '3']);
    assertFails(await workspace.run('mine/count', { by: 'two' }), { code: 'INVALID_PARAMS', message: /by/ });
    assertFails(await workspace.run('mine/cuont'), {
      code: 'NOT_FOUND',
      message: /Did you mean "mine\/count"/,
    });
    assertFails(await workspace.run('mine'), { code: 'AMBIGUOUS_NAME', hint: /mine\/count, mine\/wait/ });
    assertFails(await workspace.run('mine/wait', {}, { timeoutMs: 100 }), { code: 'TIMEOUT' });
    writeFiles(workspace.root, configOf({ other: { command: 'x' }, mine: { file: 'server.js' } }));
    assert.equal(await said(workspace, 'mine/count', {}, { dryRun: true }), '1');
    assert.equal(await said(workspace, 'mine/count', { by: 2 }), '5');
  });

  it('has only what was granted to its name, and another file inherits none of it', async () => {
    const http = await startServer();
    const tools = {
      read: "return fs.readFileSync('notes.txt', 'utf8');",
      fetch: `return (await fetch('${http.url}')).text();`,
      env: 'return [process.env.MODE, process.env.API_KEY, process.argv.slice(2), require.main === module];',
    };
    const fields = { args: ['notes.txt'], env: { MODE: 'fast' }, permissions: { read: ['notes.txt'] } };
    const workspace = open({
      ...mine(tools, '', fields),
      'notes.txt': 'noted',
      'other.js': plainServer(tools),
    });
    assertFails(await workspace.run('mine/read'), {
      code: 'PERMISSION_DENIED',
      hint: /^toolcrib grant mine --allow-read/,
    });
    assertFails(await workspace.run('mine/fetch'), { code: 'PERMISSION_DENIED' });
    assert.equal(http.connections, 0);
    http.close();
    await workspace.grant('mine', { declared: true });
    await workspace.setVariable('mine', 'API_KEY', 'k-123456');
    assert.equal(await said(workspace, 'mine/read'), 'noted');
    assert.equal(await said(workspace, 'mine/env'), 'fast,k-123456,notes.txt,true');
    writeFiles(workspace.root, configOf({ mine: { file: 'other.js' } }));
    assertFails(await workspace.run('mine/read'), { code: 'PERMISSION_DENIED' });
    assert.equal(await said(workspace, 'mine/env'), ',,,true');
  });

  if (level !== 'process') {
    it('logs noise, and starts again after a crash or an endless loop', async () => {
      const tools = {
        ...COUNTER,
        noisy: "process.stdout.write('{\"level\":1}\\nworking…'); return 'done';",
        crash: "setTimeout(() => { throw new Error('Boom'); }); await new Promise(() => {});",
        spin: 'for (;;);',
      };
      const workspace = open(mine(tools, "console.log('A banner');"));
      const logs: string[] = [];
      assert.equal(
        await said(workspace, 'mine/noisy', {}, { onLog: ({ message }) => logs.push(message) }),
        'done',
      );
      assert.deepEqual(
        logs.map((line) => line.split('output: ')[1]),
        ['A banner', '{"level":1}', 'working…'],
      );
      const crash = await workspace.run('mine/crash');
      assertFails(crash, { code: 'CRASHED', message: /mine crashed.*Boom/ });
      assert.equal(crash.error.location.line, 5);
      assert.equal(await said(workspace, 'mine/count'), '1');
      assertFails(await workspace.run('mine/spin', {}, { timeoutMs: 200 }), { code: 'TIMEOUT' });
      assert.equal(await said(workspace, 'mine/count'), '1');
    });

    it('stops working between calls once a grant is revoked', async () => {
      const workspace = open(mine(COUNTER));
      await workspace.grant('mine', { net: ['example.com'] });
      await said(workspace, 'mine/count');
      const running = () => processesWith(workspace.root).length;
      assert.ok(running() > 0);
      await workspace.revoke('mine');
      await until('the server to end', () => running() === 0);
    });

    it('says why it did not start', async () => {
      const sources = {
        quits: "console.error('No key given'); process.exit(3);",
        idle: '',
        throws: "\nthrow new Error('Bad start');",
        mute: "console.log('Listening on a port'); setInterval(() => {}, 1000);",
      };
      const names = Object.keys(sources);
      const workspace = open({
        ...configOf(Object.fromEntries(names.map((name) => [name, { file: `${name}.js` }]))),
        ...Object.fromEntries(names.map((name) => [`${name}.js`, sources[name]])),
      });
      assertFails(await workspace.run('quits/x'), { code: 'CRASHED', message: /code 3.*No key given/ });
      assertFails(await workspace.run('idle/x'), { code: 'CRASHED', message: /exited with code 0/ });
      assertFails(await workspace.run('throws/x'), { code: 'INVALID_SCRIPT', message: 'Bad start' });
      assertFails(await workspace.run('mute/x', {}, { timeoutMs: 1000 }), {
        code: 'TIMEOUT',
        message: /mute did not answer/,
      });
    });

    for (const [revision, options] of [
      ['both revisions', '{}'],
      ['only the newer revision', "{ legacy: 'reject' }"],
    ]) {
      it(`runs TypeScript on the SDK that serves ${revision}`, async () => {
        const workspace = open({
          ...configOf({ tally: { file: 'src/server.ts' } }),
          'src/server.ts': sdkServer(options),
        });
        installSdk(workspace.root);
        await workspace.run('tally/add', { amount: 2 });
        assert.deepEqual(valueOf(await workspace.run('tally/add', { amount: 3 })).structuredContent, {
          total: 5,
        });
        assert.deepEqual((await workspace.describe('tally/add')).inputSchema.required, ['amount']);
      });
    }
  }

  it('starts the chosen program of a package, whose new files stay out of the install', async () => {
    const tools = {
      note: "const file = __dirname + '/notes.txt'; fs.appendFileSync(file, '+'); return fs.readFileSync(file, 'utf8');",
      patch: "fs.writeFileSync(__filename, '');",
    };
    const files = { 'a.js': plainServer(tools), 'b.js': '' };
    const manifest = { bin: { first: 'a.js', second: 'b.js' } };
    const registry = await startRegistry(
      ['1.0.0', '1.1.0'].map((version) => ({ name: 'two-bins', version, files, manifest })),
    );
    const before = process.env.npm_config_registry;
    process.env.npm_config_registry = registry.url;
    try {
      const workspace = open(configOf({ pack: { package: 'two-bins@1.0.0' } }));
      assertFails(await workspace.run('pack/note'), {
        code: 'INVALID_SCRIPT',
        hint: /"bin" to one of first, second/,
      });
      writeFiles(workspace.root, configOf({ pack: { package: 'two-bins@1.0.0', bin: 'first' } }));
      assert.equal(await said(workspace, 'pack/note'), '+');
      assertFails(await workspace.run('pack/patch'), { code: 'PERMISSION_DENIED' });
      await workspace.grant('pack', { net: ['example.com'] });
      writeFiles(workspace.root, configOf({ pack: { package: 'two-bins@1.1.0', bin: 'first' } }));
      assert.equal(await said(workspace, 'pack/note'), '++');
      assert.deepEqual((await workspace.grantsOf('pack')).net, ['example.com']);
      writeFiles(workspace.root, configOf({ pack: { package: 'another' } }));
      assert.deepEqual((await workspace.grantsOf('pack')).net, []);
    } finally {
      if (before === undefined) delete process.env.npm_config_registry;
      else process.env.npm_config_registry = before;
      await registry.close();
    }
  });

  it(
    level === 'os' ? 'runs a command with the run grant, and opens only its source' : 'runs no command',
    async () => {
      const tools = {
        ...COUNTER,
        sees: 'return process.argv.slice(2).map((file) => fs.existsSync(file)) + process.env.MODE;',
      };
      const args = ['server.js', 'lib.py', 'keys.json', 'link.py'];
      const workspace = open({
        ...configOf({
          cmd: { command: 'node', args, env: { MODE: '!' } },
          gone: { command: 'no-such-program' },
        }),
        ...{ 'server.js': plainServer(tools), 'lib.py': '', 'keys.json': '{}' },
      });
      if (level !== 'os') {
        await workspace.grant('cmd', { run: true });
        return assertFails(await workspace.run('cmd/count'), { code: 'SANDBOX_UNAVAILABLE' });
      }
      fs.symlinkSync('keys.json', path.join(workspace.root, 'link.py'));
      assertFails(await workspace.run('cmd/count'), {
        code: 'PERMISSION_DENIED',
        hint: /^toolcrib grant cmd --allow-run/,
      });
      await workspace.grant('cmd', { declared: true });
      assert.equal(await said(workspace, 'cmd/sees'), 'true,false,false!');
      assert.deepEqual([await said(workspace, 'cmd/count'), await said(workspace, 'cmd/count')], ['1', '2']);
      writeFiles(workspace.root, { 'server.js': plainServer({ count: "return 'new';" }) });
      assert.equal(await said(workspace, 'cmd/count'), 'new');
      assertFails(await workspace.run('gone/x', {}, { allow: { run: true } }), {
        message: /no-such-program: there is no such program/,
      });
    },
  );
});
