import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import zlib from 'node:zlib';
import fc from 'fast-check';
import { Redactor } from '../../src/cases/recording/redactor';
import { rehearse, saveCase } from '../../src/cases/save';
import { Masker } from '../../src/model/masker';
import { Workspace } from '../../src/workspace';
import { eidos } from '../run/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const KEY = 'live/key+0123456789';
const cases = (...list) => JSON.stringify({ version: 1, cases: list });
const messages = ({ document }) => document.cases.map(({ message }) => message);
const environment = { type: 'object', properties: { API_KEY: {}, EXTRA_TOKEN: {} }, required: ['API_KEY'] };

describe('recording and replaying', () => {
  let server, base, hits;
  before(async () => {
    server = http.createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      const { url, headers } = request;
      hits++;
      if (url === '/moved') return response.writeHead(302, { location: '/count' }).end();
      if (url === '/count') return response.end(`${hits}`);
      if (url === '/endless') return response.write('first');
      if (url === '/bytes') return response.end(Buffer.from([0, 255, 254]));
      if (url === '/large') return response.end(Buffer.alloc(9 << 20));
      response.writeHead(200, { 'content-encoding': 'gzip', 'set-cookie': 'sid=cookie-0123456789; Path=/' });
      const echo = {
        url,
        body,
        sent: headers.authorization,
        access_token: 'issued-0123456789',
        key: 'ORDER-7',
      };
      response.end(zlib.gzipSync(JSON.stringify(echo)));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    base = `http://127.0.0.1:${server.address().port}`;
  });
  beforeEach(() => void (hits = 0));
  after(() => void server.close().closeAllConnections());

  const script = (body, name = 'main') =>
    eidos(
      `import http from 'node:http'; import zlib from 'node:zlib';
      export async function main(params, context) { const base = '${base}', key = process.env.API_KEY; ${body} }`,
      { name },
      { environment, permissions: { net: [base.slice(7)] } },
    );
  const record = (root, ...more) =>
    commandLine(root).json(['test', '--record', '--allow-declared', '--env', `API_KEY=${KEY}`, ...more]);
  const read = (root, name) => fs.readFileSync(path.join(root, name), 'utf8');

  for (const level of ['os', 'process']) {
    it(`replays fetch and http with no key, grant or network, and keeps no credential (${level})`, async () => {
      const root = makeFolder({
        'main.ts': script(`
          const authorization = 'Basic ' + btoa('user:' + key);
          const first = await (await fetch(base + '/echo?key=' + encodeURIComponent(key), { headers: { authorization } })).json();
          const response = await new Promise((resolve, reject) =>
            http.request(base + '/user/' + first.access_token, { method: 'POST' }, resolve).on('error', reject).end('k=' + encodeURIComponent(key)));
          const second = JSON.parse(zlib.gunzipSync(Buffer.concat(await response.toArray())));
          const form = new FormData(); form.set('a', 'b');
          await fetch(base + '/count', { method: 'POST', body: form });
          const moved = await fetch(base + '/moved');
          const counts = [await moved.text(), await (await fetch(base + '/moved')).text()];
          const bytes = [...new Uint8Array(await (await fetch(base + '/bytes')).arrayBuffer())];
          return { order: second.key, token: first.access_token, counts, to: moved.url, bytes, extra: process.env.EXTRA_TOKEN ?? null };`),
        'main.cases.json': cases({ name: 'all' }),
      });
      const env = level === 'process' ? { TOOLCRIB_SANDBOX: level } : {};
      const flags = ['test', '--record', '--update', '--allow-declared', '--env', `API_KEY=${KEY}`];
      assert.deepEqual(messages(await commandLine(root, { env }).json(flags)), ['']);
      const stored = read(root, 'main.recording.json') + read(root, 'main.cases.json');
      assert.doesNotMatch(stored, /0123456789|cookie|dXNlcj/i);
      assert.match(stored, /"key": "ORDER-7"/);
      assert.deepEqual(JSON.parse(read(root, 'main.cases.json')).cases[0].expect.value.counts, ['5', '7']);
      hits = 0;
      assert.deepEqual(messages(await commandLine(root, { env }).json(['test'])), ['']);
      assert.deepEqual(
        messages(await commandLine(root, { env }).json(['test', '--env', 'API_KEY=another-key'])),
        [''],
      );
      assert.equal(hits, 0);
    });
  }

  it('fails on a request that differs, even if the script hides it, and shows how', async () => {
    const asking = (city) =>
      script(`await fetch(base + '/echo?city=${city}&at=' + Date.now()).catch(() => {}); return 1;`);
    const list = [{ name: 'a', ignoreInRequests: ['query.at'], expect: { value: 1 } }];
    const root = makeFolder({ 'main.ts': asking('Oslo'), 'main.cases.json': cases(...list) });
    await record(root);
    writeFiles(root, {
      'main.ts': asking('Rome'),
      'main.cases.json': cases(...list, { ...list[0], name: 'new' }),
    });
    const cli = commandLine(root);
    hits = 0;
    const [changed, added] = messages(await cli.json(['test', '--allow-declared', '--update']));
    assert.match(changed, /not recorded: GET .*\n.*\nquery.city: expected "Oslo", got "Rome"\nIf/);
    assert.match(added, /has no recorded request/);
    assert.equal(hits, 0);
    const live = await cli.json(['test', '--live', '--allow-declared', '--env', 'API_KEY=x']);
    assert.deepEqual([live.code, hits], [0, 2]);
  });

  it('covers called tools and unread bodies, keeps a recording when a case fails, and moves with the script', async () => {
    const root = makeFolder({
      'main.ts': script(`await fetch(base + '/endless'); return context.callTool('inner');`),
      'inner.ts': script(`return (await fetch(base + '/count')).text();`, 'inner'),
      'main.cases.json': cases({ name: 'a', expect: { value: '2' } }),
      '.env': `API_KEY=${KEY}`,
    });
    const cli = commandLine(root);
    await cli.run(['grant', '--all', '--declared']);
    assert.deepEqual(messages(await cli.json(['test', '--record', '--dotenv', '.env'])), ['']);
    assert.match(messages(await cli.json(['test', '--record', '--dotenv', '.env']))[0], /left as it is/);
    await cli.run(['move', 'main.ts', 'renamed.ts']);
    assert.deepEqual(messages(await commandLine(root).json(['test'])), ['']);
  });

  it('refuses a body that is too large, and leaves a damaged or newer recording alone', async () => {
    const files = { 'a.recording.json': '{ "version": 2 }', 'b.recording.json': '<<<<<<< HEAD' };
    for (const name of 'abc') {
      files[`${name}.ts`] = script(`return (await (await fetch(base + '/large')).text()).length;`, name);
      files[`${name}.cases.json`] = cases({ name, expect: { value: 9 << 20 } });
    }
    const root = makeFolder(files);
    const found = messages(await record(root));
    [/newer Toolcrib/, /not valid JSON/, /is over 8 MiB/].forEach((text, at) =>
      assert.match(found[at], text),
    );
    assert.equal(read(root, 'a.recording.json'), files['a.recording.json']);
    assert.equal(fs.existsSync(path.join(root, 'c.recording.json')), false);
  });

  it('records a saved case, and leaves the older cases of its file on the network', async () => {
    const root = makeFolder({
      'main.ts': script(
        `return (await (await fetch(base + '/echo?k=' + encodeURIComponent(key))).json()).key;`,
      ),
      'main.cases.json': cases({ name: 'old', expect: { value: 'ORDER-7' } }),
    });
    const workspace = new Workspace({ root, home: makeFolder(), secretsOf: async () => ({ API_KEY: KEY }) });
    try {
      await workspace.grant('main', { declared: true });
      const main = await workspace.describe('main');
      const rehearsal = await rehearse(workspace, main, {}, {});
      assert.equal((await rehearse(workspace, main, {}, {}, rehearsal)).outcome.value, 'ORDER-7');
      await saveCase(workspace, main, { name: 'new', params: {}, outcome: rehearsal.outcome, rehearsal });
    } finally {
      await workspace.close();
    }
    const [old, saved] = messages(await commandLine(root).json(['test']));
    assert.deepEqual([old.split(':')[0], saved, hits], ['MISSING_ENV_VAR', '', 1]);
  });

  it('finds any key in the spellings that requests give it', () => {
    fc.assert(
      fc.property(fc.string({ minLength: 4 }), (tail) => {
        const key = `zq9${tail}zq9`;
        const redactor = new Redactor(new Masker());
        redactor.addVariable('API_KEY', key);
        const texts = [
          key,
          JSON.stringify({ a: key }),
          `${new URLSearchParams({ a: key })}`,
          encodeURIComponent(key),
          encodeURI(key),
        ];
        for (const text of texts) assert.doesNotMatch(redactor.redact(text), /zq9/);
        assert.match(redactor.redact(btoa(key)), /^REDACTED=*$/);
      }),
      { seed: 15, numRuns: 300 },
    );
  });
});

describe('the cases of a row action', () => {
  it('compare its tables before and after', async () => {
    const before = {
      orders: [
        { id: 1, note: " it's ", done: false },
        { id: 2, note: 'b', done: false },
      ],
      log: [],
    };
    const setup = 'create table log (id integer primary key, note text)';
    const root = makeFolder({
      'finish.ts': `export const meta = { type: 'action', funcName: 'finish', action: { name: 'finish' } };
        export async function finish(row, { tableId, rowId }) {
          await eidos.space.table(tableId).rows.update(rowId, { done: true });
          await eidos.space.table('log').rows.create({ note: row.note.trim() });
          return row.note.length;
        }`,
      'finish.cases.json': cases(
        {
          name: 'one',
          setup,
          before,
          rowIds: [2],
          expect: { match: { after: { orders: [{ done: 0 }, { done: 1 }] } } },
        },
        {
          name: 'all',
          setup,
          before,
          expect: { match: { after: { log: [{ id: 1, note: "it's" }, {}] }, returned: [6, 1] } },
        },
        {
          name: 'no key',
          setup,
          before: { t: [{ note: 'a', done: 0 }], log: [] },
          expect: { match: { after: { t: [{ done: 0 }] } } },
        },
        { name: 'no table', expect: { value: 1 } },
        { name: 'no log', before, expect: { value: 1 } },
      ),
    });
    const found = messages(await commandLine(root).json(['test']));
    assert.deepEqual(found.slice(0, 3), ['', '', 'after.t[0].done: expected 0, got 1']);
    assert.match(found[3], /needs "before"/);
    assert.match(found[4], /no such table: log/);
  });
});
