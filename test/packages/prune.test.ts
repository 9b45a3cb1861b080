import assert from 'node:assert/strict';
import { release, useInstaller } from './setup';

describe('prune', () => {
  const world = useInstaller([release('server', '1.0.0')]);

  it("keeps a session's server, which has no script, unless all must go", async () => {
    const ofScript = world.request({ server: '1.0.0' });
    const ofSessions = { ...ofScript, name: 'filesystem sandbox', key: 'filesystem-sandbox.1.0.0' };
    const first = world.open();
    const [gone, kept] = [await first.ensure(ofScript), await first.ensure(ofSessions)];
    await first.dispose();
    assert.deepEqual(await world.open().prune({ all: false }), [gone.id]);
    assert.deepEqual(await world.open().prune({ all: true }), [kept.id]);
  });
});
