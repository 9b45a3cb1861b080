import assert from 'node:assert/strict';
import { makeFolder } from '../support/folders';
import { describeSessions } from './promises';
import { serve, servicesForEachTest } from './setup';

describeSessions('locally', async (workspace, net) => ({
  options: { workspace, allow: { net } },
  close() {},
}));
describeSessions('through toolcrib serve', serve);

describe('the health of a remote service', () => {
  const start = servicesForEachTest();

  it('is false where the token is refused, or nothing answers', async () => {
    const { options, close } = await serve(makeFolder(), []);
    try {
      const [right, wrong] = [await start(options), await start({ ...options, bearerToken: 'guess' })];
      assert.deepEqual([await right.health(), await wrong.health()], [true, false]);
      await close();
      assert.equal(await right.health(), false);
    } finally {
      await close();
    }
  });
});
