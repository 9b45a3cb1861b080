import assert from 'node:assert/strict';
import fc from 'fast-check';
import { clip, columns } from '../../src/frontends/cli/columns';
import { plain, toJson } from '../../src/frontends/cli/text';

describe('text for a terminal', () => {
  const unit = fc.constantFrom(...'\x1b[]P\\;0m\x07\r\n\b\x9b\x9d\x7f\u202e a字');

  it('lets no control character through, and JSON still reads back the same', () => {
    fc.assert(
      fc.property(fc.string({ unit }), (text) => {
        assert.match(plain(text) + toJson(text), /^[ -~\n字]*$/);
        assert.equal(JSON.parse(toJson(text)), text);
      }),
      { seed: 1 },
    );
  });

  it('counts a Chinese character as two cells', () => {
    assert.deepEqual(
      columns([
        ['工具', 'a'],
        ['abc', 'b'],
      ]),
      ['工具  a', 'abc   b'],
    );
    assert.equal(clip('工具工具', 6), '工具…');
  });

  it('counts an emoji as two cells and a combining accent as none, and cuts neither apart', () => {
    const family = '👨\u200d👩\u200d👧';
    const rows = ['✅', family, 'e\u0301'].map((cell) => [cell, '|']);
    assert.deepEqual(columns(rows), ['✅  |', `${family}  |`, 'e\u0301   |']);
    assert.equal(clip(family.repeat(3), 5), `${family}${family}…`);
  });
});
