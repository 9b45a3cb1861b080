import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { readTable, type ReadOptions } from '../../src/import/read';
import { IMPORT_LIMITS } from '../../src/import/table';
import { TableReader, withTableReader } from '../../src/import/table-reader';

const CLEAN = 'name,total,count,paid,zip\nMüller,1234.5,1200,true,007\n€ shop,-7.25,,false,10115\n';
const COLUMNS = ['name TEXT', 'total REAL', 'count INTEGER', 'paid INTEGER', 'zip TEXT'];
const ROWS = [
  ['Müller', 1234.5, 1200, 1, '007'],
  ['€ shop', -7.25, null, 0, '10115'],
];
const SEMICOLONS = CLEAN.replaceAll(',', ';');
const OBJECTS = [
  '{"name":"Müller","total":1234.5,"count":1200,"paid":true,"zip":"007"}',
  '{"zip":"10115","name":"€ shop","total":-7.25,"paid":false}',
];
const LISTS = '["Müller",1234.5,1200,true,"007"],["€ shop",-7.25,null,false,"10115"]';
const HEADER = '["name","total","count","paid","zip"]';

/** Each way to save the one table, and a phrase of the report. */
const SAVED: Record<string, [string | Buffer, string]> = {
  clean: [CLEAN, 'separated by commas'],
  'a mark and CRLF': [`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`, 'UTF-8'],
  'CR, and no last line end': [CLEAN.trim().replaceAll('\n', '\r'), 'UTF-8'],
  'UTF-16 with tabs': [iconv.encode(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le'), 'separated by tabs'],
  'UTF-16 without a mark': [iconv.encode(CLEAN, 'utf16be'), 'UTF-16BE'],
  'Windows-1252': [iconv.encode(CLEAN, 'win1252'), 'Windows-1252'],
  'decimal commas': [SEMICOLONS.replaceAll('.', ','), 'decimal commas'],
  'points between thousands': [
    SEMICOLONS.replace('1234.5;1200', '1.234,5;1.200').replace('7.', '7,'),
    'points between',
  ],
  'commas between thousands': [CLEAN.replace('1234.5,1200', '"1,234.50","1,200"'), 'commas between'],
  'an account': [CLEAN.replace('1234.5', '$1234.50').replace('-7.25', '($7.25)'), 'amounts in $'],
  'wide digits and a trailing minus': [
    CLEAN.replace('1200', '１２００').replace('-7.25', '7.25-'),
    'written like "7.25-"',
  ],
  'a separator line with a colon': [`sep=:\n${CLEAN.replaceAll(',', ':')}`, 'separated by ":"'],
  'a separator line': [`sep=|\n${CLEAN.replaceAll(',', '|')}`, 'separated by bars'],
  'quotes and spaces around all': [CLEAN.replace(/[^,\n]+/g, ' "$&" '), 'UTF-8'],
  'NUL after a text': [CLEAN.replace('shop', 'shop\0'), 'UTF-8'],
  'title rows': [`Sales, north\nMade on;2024\n\n${SEMICOLONS}`, '2 title rows'],
  'a padded title': [`Sales,,,,\n,,,,\n${CLEAN}`, '1 title row'],
  'a double header': [`Who,Sums,,Other,\n${CLEAN}`, '1 title row'],
  'blank rows': [`\n${CLEAN.replace('007\n', '007\n\n,,,,\n')}`, '2 blank rows'],
  'empty outer columns': [CLEAN.replace(/.+/g, ',$&,'), '2 empty columns'],
  'two files joined': [
    CLEAN.replace('007\n', '007\n\uFEFFname,total,count,paid,zip\n'),
    'repeat of the header',
  ],
  units: [CLEAN.replace('zip\n', 'zip\n,EUR,pcs,,\n'), 'units on line 2'],
  totals: [`${CLEAN}Total,1227.25,1200,,\n`, 'totals on line 4'],
  'a word for nothing': [CLEAN.replace(',,', ',N/A,'), 'NULL for "N/A"'],
  'a code fence': [`\`\`\`csv\n${CLEAN}\`\`\`\n`, 'UTF-8'],
  'a Markdown table': [
    CLEAN.replace('zip\n', 'zip\n---,---,---,---,---\n').replace(/.+/g, ',$&,').replaceAll(',', ' | '),
    'bars',
  ],
  JSON: [`[${OBJECTS}]`, 'JSON'],
  'JSON with comments': [`[ // sales\n${OBJECTS}, /* end */ ]`, 'JSON'],
  'JSON Lines': [`${OBJECTS.join('\r\n\r\n')}\r\n`, 'JSON Lines'],
  'JSON in a wrapper': [`{"ok":true,"data":{"items":[${OBJECTS}]}}`, 'from "data.items"'],
  'JSON lists': [`[${HEADER},${LISTS}]`, 'first list is the header'],
  'JSON columns and data': [`{"columns":${HEADER},"data":[${LISTS}]}`, 'JSON'],
};

describe('import', () => {
  let folder: string;
  before(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolcrib import 数据 '))));
  after(() => fs.rmSync(folder, { recursive: true }));

  async function read(content: string | Buffer, name = 'data.csv', options?: ReadOptions) {
    fs.writeFileSync(path.join(folder, name), content);
    const table = await readTable(path.join(folder, name), options);
    return { ...table, columns: table.columns.map(({ name, type }) => `${name} ${type}`) };
  }
  const rowsOf = async (...args: Parameters<typeof read>) => (await read(...args)).rows;

  for (const [how, [content, phrase]] of Object.entries(SAVED)) {
    it(`gives the same table for ${how}`, async () => {
      const { columns, rows, detected } = await read(content);
      assert.deepEqual({ columns, rows }, { columns: COLUMNS, rows: ROWS });
      assert.ok(detected.join().includes(phrase), detected.join());
    });
  }

  it('guesses a legacy encoding, and says that it is a guess', async () => {
    const words = {
      gbk: ['北京', '张三，李四', 'iPhone手机'],
      big5: ['台北市', '高雄市', '陳小明'],
      'euc-kr': ['서울', '부산', '김철수'],
      shift_jis: ['東京', '大阪', 'やまだ'],
      win1251: ['Москва', 'Казань'],
      win1252: ['Hélène', 'Peña', 'Müller', '£5'],
    };
    for (const [encoding, list] of Object.entries(words)) {
      const { rows, detected } = await read(iconv.encode(`word\n${list.join('\n')}\n`, encoding));
      assert.deepEqual(rows.flat(), list);
      assert.match(detected[0], /is a guess, which --encoding overrules/);
    }
  });

  it('finds the encoding of a file whose start is all ASCII', async () => {
    const text = `id,town\n${'1,none yet\n'.repeat(40_000)}2,北京\n3,上海\n4,广州\n`;
    assert.deepEqual((await rowsOf(iconv.encode(text, 'gbk'))).at(-1), [4, '广州']);
  });

  it('takes the encoding that it is told, unless the file has a mark', async () => {
    const text = 'id,word\n1,Größe\n';
    for (const bytes of [iconv.encode(text, 'macroman'), `\uFEFF${text}`])
      assert.deepEqual(await rowsOf(bytes, 'a.csv', { encoding: 'macroman' }), [[1, 'Größe']]);
    await assert.rejects(read(text, 'a.csv', { encoding: 'klingon' }), { message: /no known encoding/ });
    await assert.rejects(read(iconv.encode(text, 'win1252'), 'a.csv', { encoding: 'utf-8' }), {
      message: /line 2: .* not valid utf-8/,
    });
  });

  it('keeps long integers exact, and ids, phone numbers and addresses as text', async () => {
    const texts = ['12345678901234567890', '+4915112345678', '192.168.100.200', '12e999'];
    assert.deepEqual(await rowsOf(`a,b,c,d,e\n9223372036854775807,${texts}`), [
      [9223372036854775807n, ...texts],
    ]);
    assert.deepEqual(
      await rowsOf('[{"a":9007199254740993,"2":12345678901234567890,"__proto__":[9007199254740993]}]'),
      [[9007199254740993n, '12345678901234567890', '[9007199254740993]']],
    );
  });

  it('names the table and its columns so that SQLite takes them', async () => {
    const { name, columns } = await read(',Id,id,"a\nb"\nw,x,y,z', '2024 销售 (copy).csv');
    assert.deepEqual(
      [name, columns],
      ['_2024_销售_copy', ['column1 TEXT', 'Id TEXT', 'id_2 TEXT', 'a b TEXT']],
    );
  });

  it('loses no row that only looks like a header, a title or a total', async () => {
    assert.deepEqual(await rowsOf('a,5\nb,6'), [
      ['a', 5],
      ['b', 6],
    ]);
    assert.deepEqual((await read('a,,\nx,1,2\ny,3,4')).columns, [
      'a TEXT',
      'column2 INTEGER',
      'column3 INTEGER',
    ]);
    assert.deepEqual(await rowsOf('land,2020,2021\nx,1,2'), [['x', 1, 2]]);
    assert.deepEqual(await rowsOf('a,b,\nx,y,z\nu,v,w'), [
      ['x', 'y', 'z'],
      ['u', 'v', 'w'],
    ]);
    assert.deepEqual(await rowsOf('a,b,\nx,1,\ny,2,note'), [
      ['x', 1, null],
      ['y', 2, 'note'],
    ]);
    assert.deepEqual(await rowsOf('firm,n\nBP,1\nEni,2\nTotal,9'), [
      ['BP', 1],
      ['Eni', 2],
      ['Total', 9],
    ]);
    assert.deepEqual(await rowsOf('price\n1,5\n2,25'), [[1.5], [2.25]]);
    assert.deepEqual(await rowsOf('note\na; b\nc\n5" nail'), [['a; b'], ['c'], ['5" nail']]);
  });

  it('says which value keeps a column from being numbers', async () => {
    const { detected } = await read('a,b\nx,1\ny,about 2\nz,3');
    assert.equal(detected.at(-1), 'column "b" stays text: it has "about 2" on line 3');
  });

  it('asks about a number with two readings, and follows the answer', async () => {
    await assert.rejects(read('a;b\nx;7\ny;1,234'), {
      message: 'data.csv, line 3: "1,234" in column "b" could be 1234 or 1.234.',
      hint: /--decimal \. or --decimal ,/,
    });
    assert.deepEqual(await rowsOf('b;c\n1,234.0;\n2,500;'), [
      [1234, null],
      [2500, null],
    ]);
    assert.deepEqual(await rowsOf('b;c\n1,2340;\n2,500;'), [
      [1.234, null],
      [2.5, null],
    ]);
    assert.deepEqual(await rowsOf('b;c\n1,234;', 'a.csv', { decimal: ',' }), [[1.234, null]]);
  });

  it('names the cause and the line of a fault', async () => {
    const faults: [string | Buffer, RegExp][] = [
      ['a,b\n"x\ny",1\nLee, Ann,2\n', /line 4: there are 3 values for 2 columns/],
      ['a,b\n1,2\n3,"open\n4,5\n', /line 3: the quote before "open"/],
      ['[{"a":1},\n{"a":', /line 2: the JSON ends too early/],
      ['{"a":1}\n{"a":oops}', /line 2: a value.*"oops}"/],
      ['{"users":[{"a":1}],"orders":[{"b":1}]}', /several tables in it: "users", "orders"/],
      [Buffer.concat([Buffer.from('a\n数据é\n'), Buffer.from([0xe9])]), /line 3: .* not valid UTF-8/],
      ['PK\x03\x04\0\0', /a workbook/],
      ['<!doctype html>', /HTML/],
      ['', /no table/],
    ];
    for (const [content, message] of faults)
      await assert.rejects(read(content), { code: 'INVALID_DATA', message });
    await assert.rejects(readTable(folder), { code: 'INVALID_DATA' });
    await assert.rejects(readTable(path.join(folder, 'missing.csv')), { code: 'NOT_FOUND' });
  });

  it('refuses what is past a limit', async () => {
    const file = path.join(folder, 'huge.csv');
    fs.writeFileSync(file, '');
    fs.truncateSync(file, IMPORT_LIMITS.bytes + 1);
    await assert.rejects(readTable(file), { code: 'TOO_LARGE', message: /128 MiB/ });
    await assert.rejects(read('a,'.repeat(2001)), { code: 'TOO_LARGE', message: /2,000 columns/ });
    await assert.rejects(read('['.repeat(100_000)), { code: 'TOO_LARGE', message: /nesting/ });
  });

  it('can be cancelled', async () => {
    const [file, stop] = [path.join(folder, 'a.csv'), new AbortController()];
    fs.writeFileSync(file, CLEAN);
    const reading = withTableReader(new TableReader(file, { signal: stop.signal }), (reader) =>
      reader.summary(),
    );
    stop.abort();
    await assert.rejects(reading, { code: 'CANCELLED' });
  });

  it('reads back any quoted text, whatever the separator', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a é,;|\t"\n') }).map((rest) => `x${rest}`);
    const tables = fc.array(fc.tuple(text, fc.integer(), text), { minLength: 1, maxLength: 6 });
    const field = (value) => (typeof value === 'string' ? `"${value.replaceAll('"', '""')}"` : value);
    const property = fc.asyncProperty(tables, fc.constantFrom(...',;|\t'), async (rows, separator) => {
      const lines = [['a', 'b', 'c'], ...rows.map((row) => row.map(field))].map((row) => row.join(separator));
      assert.deepEqual(
        await rowsOf(lines.join('\n')),
        rows.map((row) => [...row]),
      );
    });
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });
});
