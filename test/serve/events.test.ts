import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { eventsIn } from '../../src/frontends/serve/mcp-bridge/http';

async function dataOf(text: string) {
  const bytes = [...Buffer.from(text)].map((byte) => Buffer.of(byte));
  const events = await Readable.from(eventsIn(Readable.from(bytes, { objectMode: false }))).toArray();
  return events.map(({ data }) => data);
}

describe('server-sent events', () => {
  it('keep the line break between data fields, and all but one leading space', async () => {
    assert.deepEqual(await dataOf('data: 1\r\ndata:  数据\r\n\r\n'), ['1\n 数据']);
  });

  it('may begin with a byte order mark, and have comments and empty events between them', async () => {
    assert.deepEqual(await dataOf('\ufeffdata: a\n\n: ping\n\nid: 1\ndata:\n\ndata: b\n\n'), ['a', 'b']);
  });
});
