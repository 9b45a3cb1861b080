import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { defused } from '../../src/sql/export/csv';
import { exportRows } from '../../src/sql/export/formats';
import { readTable } from '../../src/import/read';
import { makeFolder } from '../support/folders';

const asStored = (value: bigint) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);
const VALUES = {
  integer: fc.oneof(fc.integer({ min: -3, max: 9 }), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(asStored)),
  real: fc
    .oneof(
      fc.double({ noNaN: true }),
      fc.integer().map((cents) => cents / 100),
    )
    .map((value) => value || 0),
  // These letters spell no number, and no word for nothing.
  text: fc
    .string({ unit: fc.constantFrom(...'ab é数😀,;|\t"\'\\\r\n#{['), maxLength: 6 })
    .filter((text) => defused(text) === text),
};

const tables = fc
  .array(fc.constantFrom(...Object.values(VALUES)), { minLength: 1, maxLength: 5 })
  .chain((kinds) =>
    fc.array(fc.tuple(...kinds.map((kind) => fc.option<unknown>(kind, { freq: 3 }))), {
      minLength: 1,
      maxLength: 7,
    }),
  )
  .map((rows) => rows.map((row) => [...row]));

describe('an export, imported again', () => {
  for (const format of ['csv', 'json'] as const) {
    it(`is the same table as ${format}`, async () => {
      const file = path.join(makeFolder(), `table.${format}`);
      const property = fc.asyncProperty(tables, async (rows) => {
        const names = ['id', 'a b', '名称', 'x,y', 'say "hi"'].slice(0, rows[0].length);
        let text = '';
        for await (const piece of exportRows(format, names, [rows as never], { toFile: true })) text += piece;
        fs.writeFileSync(file, text);
        const table = await readTable(file);
        // CSV has no way to write a row of NULLs that is not blank: it begins with empty text.
        const isText = table.columns[0].type === 'TEXT' && format === 'csv';
        const expected = rows.map((row) =>
          isText && row.every((value) => value === null) ? ['', ...row.slice(1)] : row,
        );
        assert.deepEqual([table.columns.map(({ name }) => name), table.rows], [names, expected]);
      });
      await fc.assert(property, { seed: 11, numRuns: 400 });
    });
  }
});
