import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { makeFolder } from '../support/folders';
import { atEachLevel, toolWith } from '../support/sandbox';

/** The least that a debugger does: it connects, and lets the process go on. */
async function release(url) {
  const headers = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': 13,
    'sec-websocket-key': btoa('sixteen-byte-key'),
  };
  const [, socket] = await once(http.get(url.replace('ws:', 'http:'), { headers }), 'upgrade');
  const message = JSON.stringify({ id: 1, method: 'Runtime.runIfWaitingForDebugger' });
  socket
    .on('error', () => {})
    .unref()
    .write(Buffer.from([0x81, 0x80 | message.length, 0, 0, 0, 0, ...Buffer.from(message)]));
}

atEachLevel('A debugged call', (_level, open) => {
  it('waits for the debugger, and keeps its file walls', async () => {
    const file = `${makeFolder({ f: 'outside' })}/f`;
    const workspace = open({
      't.tool.ts': toolWith(`return fs.readFileSync(params.file as string, 'utf8');`),
    });
    const outcome = await workspace.run('t', { file }, { debug: release });
    assert.deepEqual(outcome.denied, [{ permission: 'read', target: file }]);
  });

  it('ends when the debugger cannot attach', async () => {
    const debug = () => Promise.reject(new Error('no debugger'));
    const outcome = await open({ 't.tool.js': toolWith('') }).run('t', {}, { debug });
    assert.equal(outcome.error.message, 'no debugger');
  });
});
