// Uses stand-ins for the editor, since a test cannot take the focus from a headless window, and for the pauses.
import assert from 'node:assert/strict';
import Module from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';

const pauses = [];
const changes = [];
const vscode = {
  window: { state: { focused: true } },
  FileChangeType: { Changed: 'changed' },
  FileType: {},
  EventEmitter: class {
    fire = (events) => changes.push(...events.map(({ type }) => type));
  },
};
const STAND_INS = {
  vscode,
  'node:timers/promises': { setTimeout: () => new Promise((resolve) => pauses.push(resolve)) },
};

/** Watches a file. Gives a function that ends one pause, and says whether the session was then asked. */
async function watchFileOf(owner) {
  const { _load } = Module;
  Module._load = (name, ...rest) => STAND_INS[name] ?? _load(name, ...rest);
  const { SessionFileSystem } = await import('../../../src/frontends/editor/sessions/file-system').finally(
    () => (Module._load = _load),
  );
  let calls = 0;
  const files = { stat: async () => ({ kind: 'file', size: 1, modifiedAt: ++calls }) };
  const system = new SessionFileSystem(async () => ({ sessions: async () => [{ id: 's', owner, files }] }));
  const uri = { authority: 's', path: '/workspace/a.txt' };
  await system.stat(uri);
  system.watch(uri);
  return async (focused) => {
    const before = calls;
    vscode.window.state.focused = focused;
    changes.length = 0;
    pauses.pop()();
    await nextTurn();
    return { asked: calls > before, changes };
  };
}

describe('an open file of a session', () => {
  it('is checked on a remote service only while the window has the focus', async () => {
    const poll = await watchFileOf({ url: 'http://127.0.0.1' });
    assert.deepEqual(await poll(true), { asked: true, changes: ['changed'] });
    assert.deepEqual(await poll(false), { asked: false, changes: [] });
    assert.deepEqual(await poll(true), { asked: true, changes: ['changed'] });
  });

  it('is checked on this machine also without the focus', async () => {
    const poll = await watchFileOf(undefined);
    assert.deepEqual(await poll(false), { asked: true, changes: ['changed'] });
  });
});
