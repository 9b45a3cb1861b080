import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { requireApproval } from '../../src/access/approval';
import { keyOf } from '../../src/sessions/key';
import { decodeNotebook, encodeNotebook } from '../../src/sql/notebook-bytes';
import { History } from '../../src/store/history';
import { Workspace } from '../../src/workspace';
import { commandLine } from '../support/cli';
import { startRegistry } from '../support/registry';
import { valueOf } from '../support/sandbox';
import { copyOfRelease } from './released';

describe('What release f50182b stored', () => {
  let root, home, workspace, warnings, registry, cli;
  beforeEach(async () => {
    ({ root, home } = copyOfRelease('f50182b'));
    warnings = [];
    workspace = new Workspace({ root, home, onWarning: (message) => warnings.push(message) });
    registry = await startRegistry([]);
    cli = commandLine(root, { home, env: { npm_config_registry: registry.url } });
  });
  afterEach(async () => {
    await Promise.all([workspace.close(), registry.close()]);
    assert.deepEqual(warnings, []);
  });

  it('keeps its grants', async () => {
    assert.deepEqual(await workspace.grantsOf('visits'), {
      read: [path.join(root, 'notes')],
      write: [],
      net: ['example.com'],
      run: false,
      build: [],
      timeoutMs: 45_000,
    });
  });

  it('keeps an approval, until the script is edited', async () => {
    const { script } = await workspace.catalog.resolve('ping');
    const asked = [];
    const refuse = async (pending) => (asked.push(...pending.map(({ script }) => script.name)), false);
    await requireApproval(workspace, script, refuse);
    assert.deepEqual(asked, []);
    fs.appendFileSync(script.file, '// edited\n');
    await assert.rejects(requireApproval(workspace, script, refuse), { code: 'CANCELLED' });
    assert.deepEqual(asked, ['ping']);
  });

  it('runs with its variables, storage, own folder and installed packages', async () => {
    const { document } = await cli.json(['run', 'visits', '--params', '{"guest":"Zoë"}']);
    assert.deepEqual(valueOf(document), { text: 'GRÜEZI ZOË', count: 3, keyLength: 14 });
    assert.deepEqual(registry.requests, []);
    const { data } = workspace.store.foldersOf(path.join(root, 'visits.tool.js'));
    assert.equal(fs.readFileSync(path.join(data, 'guests.txt'), 'utf8'), 'Zoë\n'.repeat(3));
  });

  it('shows its history and last input', () => {
    const [history, file] = [new History(workspace.store), path.join(root, 'visits.tool.js')];
    const runs = history
      .runsOf(file)
      .map(({ params, outcome, logs }) => [params, outcome.value, logs.entries]);
    assert.deepEqual(runs, [
      [
        { guest: 'Zoë' },
        { text: 'GRÜEZI ZOË', count: 2, keyLength: 14 },
        [{ level: 'info', message: 'key ••••••' }],
      ],
    ]);
    assert.deepEqual(history.inputOf(file), { params: { guest: 'Zoë' }, dryRun: false });
  });

  it('passes its cases', async () => {
    const { code, document } = await cli.json(['test']);
    assert.deepEqual([code, document.passed, document.failed], [0, 3, 0]);
  });

  it('passes a case that sets a variable which was no secret then', async () => {
    const item = { name: 'pings', params: {}, env: { PASSPHRASE: 'a dummy' }, expect: { value: 'pong' } };
    fs.writeFileSync(path.join(root, 'ping.cases.json'), JSON.stringify({ version: 1, cases: [item] }));
    const { code, document } = await cli.json(['test', 'ping.cases.json']);
    assert.deepEqual([code, document.passed], [0, 1]);
  });

  it('runs its notebook, and saves it unchanged', async () => {
    const { document } = await cli.json(['sql', 'stock.sqlnb']);
    assert.deepEqual(valueOf(document).at(-1).rows, [
      ['bolt', 12, '31/01/2024'],
      ['nut', 5, '01/02/2024'],
    ]);
    const bytes = fs.readFileSync(path.join(root, 'stock.sqlnb'));
    assert.deepEqual(Buffer.from(await encodeNotebook(await decodeNotebook(bytes))), bytes);
  });

  it('reads and writes its database', async () => {
    valueOf(await workspace.query(`insert into stock(part, count) values ('pin', 7)`, { db: 'stock.db' }));
    const text = `select part, count, cast(serial as text), hex(photo) from stock order by part; pragma integrity_check`;
    assert.deepEqual(
      valueOf(await workspace.query(text, { db: 'stock.db' })).map(({ rows }) => rows),
      [
        [
          ['bolt', 4, '9007199254740993', '00FF'],
          ['nut', 10, null, ''],
          ['pin', 7, null, ''],
        ],
        [['ok']],
      ],
    );
  });

  it('brings back its kept session, with the files', async function () {
    if (process.platform !== 'linux') this.skip();
    const manager = await workspace.newSessionManager({ keptFor: root });
    try {
      await manager.start();
      const [sandbox] = manager.sandboxesOf(keyOf({ sessionId: 'night_shift', userId: 'u1' }));
      const { content } = valueOf(await sandbox.callTool('run_shell_command', { command: 'cat note.txt' }));
      assert.equal(content.find(({ description }) => description === 'stdout').text, 'kept\n');
    } finally {
      await manager.stop();
    }
  });
});
