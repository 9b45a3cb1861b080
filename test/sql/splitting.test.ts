import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Workspace } from '../../src/workspace';
import { makeFolder } from '../support/folders';
import { valueOf } from '../support/sandbox';

const PIECES = [';', "'", '"', '`', '[', '--', '/* ', '\n', '\r\n', ' end; ', 'add(', '分', '😀', ' '];
const tricky = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const quoted = (text, mark = "'") => mark + text.replaceAll(mark, mark + mark) + mark;

/** Each is a statement, and the rows that it gives. */
const statement = tricky.chain((text) =>
  fc.constantFrom(
    [`select ${quoted(text)}`, [[text]]],
    [`select 1 as ${quoted(text, '"')}, add(1, 2)`, [[1, 3]]],
    [`select /* ${text} */ 2 -- ${text.replace(/\s/g, '')}\n`, [[2]]],
    [
      `create trigger if not exists t after insert on a begin select ${quoted(text)}; select case 1 when 1 then 2 end; end`,
      [],
    ],
  ),
);
const separator = fc.constantFrom(';', ';\r\n', ' ; ;', '; -- ;\n', ';/*;*/');

describe('Splitting a cell into statements', () => {
  it('is not misled by strings, names, comments or triggers', async () => {
    const add = `export const meta = { type: 'udf', funcName: 'f', udf: { name: 'add' } }; export const f = (a, b) => a + b;`;
    const workspace = new Workspace({ root: makeFolder({ 'add.js': add }), home: makeFolder() });
    const connection = (await workspace.sql()).connect({});
    valueOf(await connection.run('create table a (x)'));
    const property = fc.asyncProperty(
      fc.array(fc.tuple(statement, separator), { maxLength: 6 }),
      async (parts) => {
        const outcome = await connection.run(parts.map(([[text], after]) => text + after).join(''));
        valueOf(outcome);
        const rows = [];
        for (const { id, rowCount } of outcome.results) {
          rows.push(rowCount > 0 ? (await connection.page(id, { offset: 0, limit: 9 })).rows : []);
        }
        assert.deepEqual(
          rows,
          parts.map(([[, expected]]) => expected),
        );
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 150 }).finally(() => workspace.close());
  });
});
