import assert from 'node:assert/strict';
import { abridged, plain } from '../../../src/frontends/editor/services/text';

describe('text for notifications and pickers', () => {
  it('breaks links and icons, and looks the same', () => {
    const text = 'see [this](command:workbench.action.files.newUntitledFile) $(check)';
    assert.doesNotMatch(plain(text), /\]\(|\$\(/);
    assert.equal(plain(text).replaceAll('\u200b', ''), text);
  });

  it('is cut to one short line', () => {
    assert.equal(abridged(' a\n  b ', 5), 'a b');
    assert.equal(abridged('abcdefgh', 5), 'abcd…');
  });
});
