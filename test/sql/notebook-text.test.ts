import assert from 'node:assert/strict';
import fc from 'fast-check';
import { directivesOf, parseNotebook, serializeNotebook } from '../../src/sql/notebook-text';

const SEEDED = { seed: 4, numRuns: 1500 };
const PIECES = [
  '-- %%',
  '--%% [markdown] Title',
  '-- %% [md]',
  '-- \\%%',
  '%%',
  '--',
  '-- note',
  '--tight',
  ' -- in',
];
const line = fc.constantFrom(...PIECES, 'select 1;', '', '  ', '数据 😀');
const anyText = fc
  .array(fc.tuple(line, fc.constantFrom('\n', '\n', '\r\n', '\r', '')), { maxLength: 14 })
  .chain((lines) => fc.constantFrom('', '\uFEFF').map((mark) => mark + lines.flat().join('')));
const anyCell = fc.record({
  kind: fc.constantFrom('sql' as const, 'markdown' as const),
  text: fc.array(line, { maxLength: 4 }).map((lines) => [...lines, 'end'].join('\n')),
});
const contents = ({ cells }) => cells.map(({ kind, text }) => ({ kind, text }));

const SHOP =
  '\uFEFF-- database: ./shop.db\r\n\r\n-- %% [markdown]\r\n--# Orders\r\n--\r\n-- by month\r\n-- %% Sums\r\nselect 1;\nselect 2;';

describe('the text of a notebook', () => {
  it('is cells of SQL and Markdown, each with its line', () => {
    assert.deepEqual(
      parseNotebook(SHOP).cells.map(({ kind, text, line }) => [kind, text, line]),
      [
        ['sql', '-- database: ./shop.db', 1],
        ['markdown', '# Orders\n\nby month', 4],
        ['sql', 'select 1;\nselect 2;', 8],
      ],
    );
  });

  it('shows a statement after Markdown as SQL, since sqlite3 would run it', () => {
    assert.deepEqual(contents(parseNotebook('-- %% [markdown]\n-- Careful\ndelete from t;\n')), [
      { kind: 'markdown', text: 'Careful' },
      { kind: 'sql', text: 'delete from t;' },
    ]);
  });

  it('keeps every byte of any text through opening and saving', () => {
    const reopened = (text: string) => JSON.parse(JSON.stringify(parseNotebook(text)));
    fc.assert(
      fc.property(anyText, (text) => assert.equal(serializeNotebook(reopened(text)), text)),
      SEEDED,
    );
  });

  it('changes only the edited line', () => {
    const notebook = parseNotebook(SHOP);
    notebook.cells[1].text = '# Orders\r\n\r\nby week';
    notebook.cells[2].text = 'select 1;\nselect 1.5;\nselect 2;';
    assert.equal(
      serializeNotebook(notebook),
      SHOP.replace('month', 'week').replace('select 2', 'select 1.5;\r\n$&'),
    );
  });

  it('adds only the new line, wherever one is typed', () => {
    const property = fc.property(anyText, fc.nat(), (start, pick) => {
      const text = `${start.replace(/\r(?!\n)/g, '\n')}\n-- %%\nselect 9;\n`;
      const notebook = parseNotebook(text);
      const cells = notebook.cells.filter((cell) => cell.text);
      cells[pick % cells.length].text += '\nTYPED';
      assert.equal(serializeNotebook(notebook).replace(/(?:-- )?TYPED\r?\n/, ''), text);
    });
    fc.assert(property, SEEDED);
  });

  it('reads back cells that were added, moved or changed in kind', () => {
    const property = fc.property(
      anyText,
      fc.array(anyCell, { maxLength: 3 }),
      fc.boolean(),
      (text, added, flip) => {
        const { cells: old, layout } = parseNotebook(text);
        const other = (kind) => (kind === 'sql' ? 'markdown' : 'sql');
        const changed = old.map((cell) => ({
          ...cell,
          text: `${cell.text}x`,
          kind: flip ? other(cell.kind) : cell.kind,
        }));
        const cells = [...added, ...changed.reverse(), ...added];
        assert.deepEqual(contents(parseNotebook(serializeNotebook({ cells, layout }))), contents({ cells }));
      },
    );
    fc.assert(property, SEEDED);
  });

  it('names its database and imports in the comments that open a cell', () => {
    const { cells } = parseNotebook(
      [
        '-- %% [markdown]\n-- database: prose.db\n-- %%',
        '-- Database: "my shop.db"\n-- import: ./rates.csv as rates\n-- import: saved as csv.csv',
        '-- import: 数据 1.json AS "the data"\nselect 1;\n-- import: late.csv',
      ].join('\n'),
    );
    assert.deepEqual(directivesOf(cells), {
      database: 'my shop.db',
      imports: [
        { path: './rates.csv', table: 'rates' },
        { path: 'saved as csv.csv' },
        { path: '数据 1.json', table: 'the data' },
      ],
    });
  });
});
