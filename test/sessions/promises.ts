// What sessions promise, wherever they run.
import assert from 'node:assert/strict';
import { createEnvironmentManager, SandboxService } from '../../src/frontends/library/sessions';
import { eventually } from '../editor/support/until';
import { makeFolder } from '../support/folders';
import { processesWith, startServer, valueOf } from '../support/sandbox';
import { codeOf, FOREVER, HOME, py, servicesForEachTest, sessionFolders, sh, textOf, TOOLS } from './setup';

const ON_THIS_MACHINE = {
  /** Where a session finds the tests' servers. */
  host: '127.0.0.1',
  /** A name for each session that takes up room. */
  sessions: async () => sessionFolders(HOME),
  killSandbox: 'kill -9 2',
  refusesOtherHosts: true,
};

const ADA = { sessionId: 'chat', userId: 'ada' };
const BOB = { sessionId: 'chat', userId: 'bob' };
const ids = (boxes) => boxes.map(({ id }) => id);
const types = (boxes) => boxes.map(({ type }) => type);
const base = async (service, who = ADA) => (await service.connect({ ...who, sandboxTypes: ['base'] }))[0];

function shop(request, response) {
  const headers = {
    'content-type': 'text/html',
    ...(request.url === '/buy' && { 'set-cookie': 'basket=tea' }),
  };
  response.writeHead(200, headers).end(`<h1>Basket: ${request.headers.cookie ?? 'empty'}</h1>
    <button onclick="fetch('/buy').then(() => { this.textContent = 'Bought'; })">Buy</button>`);
}

/** `open(workspace, hosts)` gives the options of a service, and `close`. */
export function describeSessions(title, open, differences = {}) {
  const { host, sessions, killSandbox, refusesOtherHosts } = { ...ON_THIS_MACHINE, ...differences };
  describe(`sessions, ${title}`, function () {
    this.timeout(180_000);
    let site, forbidden, place;
    before(async () => {
      [site, forbidden] = [await startServer(shop, host), await startServer(undefined, host)];
      place = await open(makeFolder(TOOLS), [`${host}:${site.port}`]);
    });
    after(() => Promise.all([place?.close(), site.close(), forbidden.close()]));
    const start = servicesForEachTest(() => place.options);

    it('are connected and released through an environment manager', async () => {
      const sandboxService = new SandboxService({ home: HOME, ...place.options });
      {
        await using manager = await createEnvironmentManager({ sandboxService });
        assert.deepEqual(await manager.connectSandbox({ ...ADA, envTypes: [], tools: [] }), []);
        assert.equal(await manager.releaseSandbox(ADA), false);
        const [box] = await manager.connectSandbox({ ...ADA, envTypes: ['base'] });
        assert.deepEqual(await sh(box, 'pwd'), { stdout: '/workspace\n', returncode: '0' });
        assert.equal(await manager.releaseSandbox(ADA), true);
      }
      assert.equal(await sandboxService.health(), false);
    });

    it('are healthy only between start and stop, and can start again', async () => {
      const service = new SandboxService({ home: HOME, ...place.options });
      const seen = [await service.health()];
      await assert.rejects(base(service), { code: 'SANDBOX_UNAVAILABLE' });
      for (const step of ['start', 'stop', 'start', 'stop']) {
        await service[step]();
        seen.push(await service.health());
      }
      assert.deepEqual(seen, [false, true, false, true, false]);
    });

    it('get the types that are named, which share one folder', async () => {
      const boxes = await (await start()).connect({ ...ADA, sandboxTypes: ['browser', 'filesystem'] });
      assert.deepEqual(types(boxes), ['browser', 'filesystem']);
      valueOf(await boxes[1].callTool('write_file', { path: '/workspace/笔记 1.txt', content: 'shared' }));
      assert.equal((await sh(boxes[0], 'cat "笔记 1.txt"')).stdout, 'shared');
    });

    it('copy files in and out, and keep the mode of one that is changed', async () => {
      const [box] = await (await start()).connect({ ...ADA, sandboxTypes: ['filesystem'] });
      const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, at) => at % 256));
      await box.upload('a/好 #1+.bin', bytes);
      assert.deepEqual(await box.download('/workspace/a/好 #1+.bin'), bytes);
      await sh(box, 'echo long text > run; chmod 751 run; ln -s /etc etc');
      await box.upload('run', 'one');
      valueOf(await box.callTool('edit_file', { path: 'run', edits: [{ oldText: 'one', newText: 'two' }] }));
      assert.equal((await sh(box, 'stat -c %a run; cat run')).stdout, '751\ntwo');
      await assert.rejects(box.download('absent'), { code: 'NOT_FOUND' });
      await assert.rejects(box.download('a'), { code: 'INVALID_DATA' });
      await assert.rejects(box.download('etc/passwd'), { code: 'NOT_FOUND' });
      await assert.rejects(box.upload('etc/new', bytes), { code: 'INVALID_DATA' });
      await assert.rejects(box.upload('../out', bytes), { code: 'PERMISSION_DENIED' });
      await assert.rejects(box.upload('number', 7), { code: 'INVALID_PARAMS' });
    });

    it("stream a command's output before it ends", async () => {
      const box = await base(await start());
      const logs = [];
      const onLog = ({ message }) => logs.push(message) === 1 && void box.upload('go', '');
      const { stdout } = await sh(box, 'echo 1; until [ -e go ]; do sleep 0.02; done; echo 2', { onLog });
      assert.deepEqual([stdout, logs], ['1\n2\n', ['1', '2']]);
    });

    it('get the types that tools need', async () => {
      const service = await start();
      const boxes = await service.connect({ ...ADA, tools: ['read_file', { name: 'browser_navigate' }] });
      assert.deepEqual(types(boxes), ['filesystem', 'browser']);
      const [files, browser] = await Promise.all(boxes.map((box) => box.listTools()));
      assert.deepEqual([files.length, browser.length], [2 + 3 + 11, 2 + 3 + 23]);
      assert.deepEqual(browser.find(({ name }) => name === 'browser_click').inputSchema.required, [
        'element',
        'ref',
      ]);
      assert.deepEqual(types(await service.connect({ ...BOB, tools: ['count'] })), ['base']);
    });

    it('reuse what exists, and add what is missing', async () => {
      const service = await start();
      const box = await base(service);
      await py(box, 'kept = 41');
      assert.equal((await py(await base(service), 'kept + 1')).stdout, 'Out[2]: 42\n');
      const more = await service.connect({ ...ADA, sandboxTypes: ['filesystem', 'base'] });
      assert.deepEqual([types(more), more[0].id], [['base', 'filesystem'], box.id]);
      assert.deepEqual(ids(await service.connect(ADA)), ids(more));
    });

    it('make one sandbox for fifty connects at once', async () => {
      const service = await start();
      const boxes = await Promise.all(Array.from({ length: 50 }, () => base(service)));
      assert.equal(new Set(ids(boxes)).size, 1);
      assert.equal((await sessions()).length, 1);
    });

    it('are keyed by the pair, and any text is an id', async () => {
      const service = await start();
      const pairs = [
        ['a_b', 'c'],
        ['a', 'b_c'],
        ['a%005fb', 'c'],
        ['../../x', '/'],
        ['', '\0\n'],
        ['\ud800', '会话'],
        ['\ufffd', '会话'],
      ];
      const boxes = await Promise.all(
        pairs.map(([sessionId, userId]) => base(service, { sessionId, userId })),
      );
      assert.equal(new Set(ids(boxes)).size, pairs.length);
      assert.deepEqual(
        (await sessions()).filter((name) => /^(toolcrib-)?[\da-f_-]+$/.test(name)).length,
        pairs.length,
      );
    });

    it('leave nothing behind when a connect fails', async () => {
      const service = await start();
      await assert.rejects(service.connect({ ...ADA, sandboxTypes: ['base', 'quantum'] }), /quantum/);
      assert.deepEqual([await service.connect(ADA), await sessions()], [[], []]);
    });

    it('replace a sandbox that died, with its files, and say what was lost', async () => {
      const box = await base(await start());
      await py(box, 'gone = 1; open("kept", "w").write("still here")');
      await box.callTool('run_shell_command', { command: `${killSandbox}; sleep 60` });
      const { stdout, notice } = await sh(box, 'cat kept');
      assert.equal(stdout, 'still here');
      assert.match(notice, /state was lost/);
      assert.match((await py(box, 'gone')).stdout, /NameError/);
    });

    it('end their processes and lose their files on release', async () => {
      const service = await start();
      const box = await base(service);
      await sh(box, `touch file; setsid sleep ${FOREVER} >/dev/null 2>&1 &`);
      assert.notDeepEqual(processesWith(FOREVER), []);
      assert.deepEqual([await service.release(ADA), await service.release(ADA)], [true, false]);
      assert.deepEqual(await sessions(), []);
      await eventually(() => assert.deepEqual(processesWith(FOREVER), []));
      assert.equal((await box.callTool('run_shell_command', { command: 'true' })).ok, false);
      assert.equal((await sh(await base(service), 'ls -A')).stdout, '');
    });

    it("are released by their own service's stop, and by no other's", async () => {
      const [first, second] = [await start(), await start()];
      const [, box] = [await base(first), await base(second, BOB)];
      await first.stop();
      assert.equal((await sessions()).length, 1);
      assert.equal((await sh(box, 'echo alive')).stdout, 'alive\n');
    });

    it('count a command that ran as ok, and refuse unknown tools and bad arguments', async () => {
      const box = await base(await start());
      assert.deepEqual(await sh(box, 'echo out; echo err > /dev/stderr; exit 3'), {
        stdout: 'out\n',
        stderr: 'err\n',
        returncode: '3',
      });
      assert.equal(codeOf(await box.callTool('read_file', { path: 'x' })), 'NOT_FOUND');
      assert.equal(codeOf(await box.callTool('./count.tool.js', {})), 'NOT_FOUND');
      assert.equal(codeOf(await box.callTool('run_shell_command', { comand: 'ls' })), 'INVALID_PARAMS');
    });

    it("run the workspace's tools in /workspace, with the service's network", async () => {
      const box = await base(await start());
      await sh(box, 'printf hello > note');
      assert.deepEqual(valueOf(await box.callTool('peek', { file: 'note' })), {
        cwd: '/workspace',
        text: 'hello',
      });
      assert.match(valueOf(await box.callTool('get', { url: site.url })), /Basket/);
      const fetchIn = (url) => py(box, `import urllib.request as u; print(u.urlopen('${url}').read())`);
      assert.match((await fetchIn(site.url)).stdout, /Basket/);
      if (!refusesOtherHosts) return;
      assert.equal(codeOf(await box.callTool('get', { url: forbidden.url })), 'PERMISSION_DENIED');
      assert.match((await fetchIn(forbidden.url)).notice, new RegExp(`denied 127.0.0.1:${forbidden.port}`));
      assert.equal(forbidden.connections, 0);
    });

    it('click on a page, and share no cookie, file, process or storage', async () => {
      const service = await start();
      const [[ada], [bob]] = await Promise.all(
        [ADA, BOB].map((who) => service.connect({ ...who, sandboxTypes: ['browser'] })),
      );
      const visit = async (box) => textOf(await box.callTool('browser_navigate', { url: site.url }));
      const ref = /button "Buy" \[ref=(\w+)\]/.exec(await visit(ada))[1];
      valueOf(await ada.callTool('browser_click', { element: 'Buy', ref }));
      assert.match(textOf(await ada.callTool('browser_wait_for', { text: 'Bought' })), /button "Bought"/);
      assert.match(await visit(ada), /Basket: basket=tea/);
      assert.match(await visit(bob), /Basket: empty/);

      const { stdout: home } = await sh(
        ada,
        'touch mine /tmp/mine ~/mine; sleep 86402 >/dev/null & printf %s ~',
      );
      const look = `ls mine /tmp/mine ~/mine ${home}/mine 2>/dev/null | wc -l; grep -la '^sleep.8640[2]' /proc/*/cmdline | wc -l`;
      assert.deepEqual([(await sh(ada, look)).stdout, (await sh(bob, look)).stdout], ['4\n1\n', '0\n0\n']);
      const counts = [];
      for (const box of [ada, ada, bob]) counts.push(valueOf(await box.callTool('count', {})).count);
      assert.deepEqual(counts, [1, 2, 1]);

      if (!refusesOtherHosts) return;
      assert.equal(
        codeOf(await ada.callTool('browser_navigate', { url: forbidden.url })),
        'PERMISSION_DENIED',
      );
      assert.equal(forbidden.connections, 0);
    });
  });
}
