import assert from 'node:assert/strict';
import { makeFolder } from '../support/folders';
import { serve, TOKEN } from './serving';

describe('the file routes of toolcrib serve', () => {
  let server, id;
  before(async () => {
    server = await serve(makeFolder(), ['--token', TOKEN, '--unconfined']);
    id = await server.ask('create');
  });
  after(() => server.stop());
  const send = (method, route, body?, token = TOKEN) =>
    fetch(`${server.url}/proxy/${id}/workspace/${route}`, {
      method,
      body,
      headers: { authorization: `Bearer ${token}` },
    });
  const json = async (method, route, body?) => (await send(method, route, body)).json();

  it('write, list, move and remove files', async () => {
    const { path, type, size } = await json('PUT', 'file?path=a/one.txt', '好');
    assert.deepEqual([path, type, size], ['/workspace/a/one.txt', 'file', 3]);
    const form = new FormData();
    form.append('paths', 'a/b/two');
    form.append('files', new Blob(['2']), 'two');
    assert.equal((await json('POST', 'files:batch', form))[0].path, '/workspace/a/b/two');
    const names = async (depth) =>
      (await json('GET', `list?path=a&depth=${depth}`)).map(({ name }) => name).sort();
    assert.deepEqual(await names(1), ['b', 'one.txt']);
    assert.deepEqual(await names(2), ['b', 'one.txt', 'two']);
    for (const created of [true, false])
      assert.deepEqual(await json('POST', 'mkdir', '{"path":"c/d"}'), { created });
    await send('POST', 'move', '{"source":"a/one.txt","destination":"e/moved"}');
    assert.equal(await (await send('GET', 'file?path=e/moved')).text(), '好');
    await send('DELETE', 'entry?path=a');
    assert.deepEqual(await json('GET', 'exists?path=a'), { exists: false });
  });

  it('refuse a wrong token, a path outside and a missing file', async () => {
    const answers = [
      await send('GET', 'list?path=.', undefined, 'wrong'),
      await send('GET', 'file?path=../session.json'),
      await send('GET', 'file?path=absent'),
    ];
    assert.deepEqual(
      answers.map(({ status }) => status),
      [401, 403, 404],
    );
  });
});
