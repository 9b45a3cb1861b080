import assert from 'node:assert/strict';
import { clipboardText, gridRows } from '../../../src/frontends/editor/notebook/grid/cell-text';
import { parseArgument } from '../../../src/frontends/editor/notebook/udf-arguments';
import { shownValue } from '../../../src/processes/webview/grid/shown-value';

describe('values between SQL and the user', () => {
  it('reach the grid through JSON, exact and each with a look of its own', () => {
    const row = [
      null,
      'NULL',
      '',
      new Uint8Array(),
      Uint8Array.of(1, 255),
      2n ** 63n - 1n,
      -Infinity,
      'a\r\nb\0',
      'long',
    ];
    const cut = [
      [0, 4, 900],
      [0, 8, 900],
    ];
    const [sent] = JSON.parse(JSON.stringify(gridRows({ rows: [row], cut })));
    assert.deepEqual(
      sent.map((value) =>
        Object.values(shownValue(value, { emptyText: '(empty)', blob: '{0} B' })).join(': '),
      ),
      [
        'null: NULL',
        'text: NULL',
        'empty: (empty)',
        'blob: 0 B',
        'blob: 900 B 01ff…',
        'number: 9223372036854775807',
        'number: -Infinity',
        'text: a↵b␀',
        'text: long…',
      ],
    );
  });

  it('are copied alone as they are, and together so that a spreadsheet runs none', () => {
    assert.equal(clipboardText([['=1+1\n"']]), '=1+1\n"');
    assert.equal(
      clipboardText([
        ['=1+1', -2, null],
        ['a\t"b"', 2n ** 60n, Uint8Array.of(10)],
      ]),
      `'=1+1\t-2\t\n"a\t""b"""\t1152921504606846976\tx'0a'`,
    );
  });

  it("are typed as a UDF's arguments", () => {
    const typed = [
      '42',
      ' -1.5e2 ',
      'NULL',
      '007',
      "'42'",
      "'it''s'",
      '9007199254740993',
      '1'.repeat(20),
      '2025-01-02',
      '',
      '-',
      'e5',
    ];
    assert.deepEqual(typed.map(parseArgument), [
      42,
      -150,
      null,
      '007',
      '42',
      "it's",
      9007199254740993n,
      '1'.repeat(20),
      '2025-01-02',
      '',
      '-',
      'e5',
    ]);
  });
});
