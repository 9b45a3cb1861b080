import assert from 'node:assert/strict';
import { SandboxService } from '../../src/frontends/library/sessions';
import { makeFolder } from '../support/folders';
import { toolWith } from '../support/sandbox';
import { serve, TOKEN } from './serving';

describe("Toolcrib's client on toolcrib serve", function () {
  this.timeout(60_000);
  let server, service: SandboxService, box;
  before(async () => {
    const tools = {
      'talk.tool.js': toolWith("console.warn('careful'); return { content: [] };"),
      'chatter.tool.js': toolWith(
        "for (let n = 1; n <= 3000; n++) console.log(String(n).padEnd(1000, '.'));",
      ),
    };
    server = await serve(makeFolder(tools), ['--token', TOKEN, '--unconfined']);
    service = new SandboxService({ baseUrl: server.url, bearerToken: TOKEN });
    await service.start();
    [box] = await service.connect({ sessionId: 's', tools: ['talk'] });
  });
  after(() => service.stop().then(server.stop));
  const shell = (command, options?) => box.callTool('run_shell_command', { command }, options);

  it("gets a workspace tool's own value and logs", async () => {
    const logs = [];
    const { value } = await box.callTool('talk', {}, { onLog: (entry) => logs.push(entry) });
    assert.deepEqual([value, logs], [{ content: [] }, [{ level: 'warn', message: 'careful' }]]);
  });

  it('gets only the last MiB of the logs', async () => {
    const numbers = [];
    await box.callTool('chatter', {}, { onLog: ({ message }) => numbers.push(parseInt(message)) });
    assert.equal(numbers.at(-1), 3000);
    assert.ok(numbers.length > 1000 && numbers.length < 1049, `${numbers.length} entries`);
  });

  it('takes null for the options of a call', async () => {
    assert.equal((await shell('echo hi', null)).value.content[0].text, 'hi\n');
  });

  it("has the server keep a call's time limit", async () => {
    const { error } = await shell('sleep 600', { timeoutMs: 100 });
    assert.deepEqual([error.code, error.message], ['TIMEOUT', 'It did not finish within 0.1 s.']);
  });

  it('gets what a command had printed before its time ran out', async () => {
    const { error, value } = await shell('echo begun; sleep 20', { timeoutMs: 2000 });
    assert.deepEqual([error.code, value.content[0].text], ['TIMEOUT', 'begun\n']);
  });

  it('ends the command when a call is cancelled', async () => {
    const cancel = new AbortController();
    const running = shell('echo $$ > pid; exec sleep 600', { signal: cancel.signal });
    await shell('until [ -s pid ]; do sleep 0.05; done');
    cancel.abort();
    assert.equal((await running).error.code, 'CANCELLED');
    assert.equal(
      (await shell('while kill -0 $(cat pid); do sleep 0.05; done', { timeoutMs: 30_000 })).ok,
      true,
    );
  });

  it('finds that a released sandbox is gone', async () => {
    const [other] = await service.connect({ sessionId: 'other', sandboxTypes: ['base'] });
    await service.release({ sessionId: 'other' });
    assert.equal((await other.callTool('talk')).error.code, 'NOT_FOUND');
  });
});
