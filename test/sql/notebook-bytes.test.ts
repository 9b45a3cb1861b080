import assert from 'node:assert/strict';
import iconv from 'iconv-lite';
import { decodeNotebook, encodeNotebook } from '../../src/sql/notebook-bytes';

describe('the bytes of a notebook', () => {
  const files = {
    utf8: '\uFEFF-- 数据',
    utf16le: '\uFEFF-- 数据',
    utf16be: '-- é',
    gbk: '-- 数据',
    win1252: '-- 5 €',
  };
  for (const [encoding, comment] of Object.entries(files)) {
    it(`stay the same in ${encoding}`, async () => {
      const bytes = iconv.encode(`${comment}\r\nselect 1;\r\n`, encoding);
      const notebook = await decodeNotebook(bytes);
      assert.equal(notebook.cells[0].text, `${comment.replace('\uFEFF', '')}\nselect 1;`);
      assert.deepEqual(await encodeNotebook(notebook), bytes);
    });
  }

  it('become UTF-8 rather than lose a character', async () => {
    const notebook = await decodeNotebook(iconv.encode('-- café\n', 'win1252'));
    notebook.cells[0].text += ' 数据';
    assert.deepEqual(await encodeNotebook(notebook), Buffer.from('-- café 数据\n'));
  });
});
