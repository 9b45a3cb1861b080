import assert from 'node:assert/strict';
import path from 'node:path';
import iconv from 'iconv-lite';
import { readTable, type ReadOptions } from '../../src/import/read';
import { makeFolder } from '../support/folders';

async function read(content: string | Buffer, options?: ReadOptions, name = 'data.csv') {
  const { columns, rows, skipped, detected } = await readTable(
    path.join(makeFolder({ [name]: content }), name),
    options,
  );
  return { names: columns.map(({ name }) => name), rows, skipped, report: detected.join('; ') };
}

/** The values that a column of these fields gets. */
async function column(fields: string[], options?: ReadOptions) {
  const { rows, report } = await read(
    `id,x\n${fields.map((field, i) => `${i},${field}\n`).join('')}`,
    options,
  );
  return { values: rows.map((row) => row[1]), report };
}

describe("an import's header", () => {
  it('stays the first line, wherever notes stand beside the table', async () => {
    const people = ['Ann', 'Bob', 'Cy', 'Di', 'Ed'];
    for (const second of [
      (name) => `${name}@example.org`,
      (name) => `${name}town`,
      (name) => name.length * 7,
    ])
      for (const gap of ['', ','])
        for (let noted = 1; noted < 2 ** people.length; noted++) {
          const lines = people.map(
            (name, i) => `${name},${second(name)},${gap}${noted & (1 << i) ? `note${i}` : ''}`,
          );
          const { names, rows } = await read([`Name,Detail,${gap}`, ...lines].join('\n'));
          assert.deepEqual(
            [names.slice(0, 2), rows.map(([name]) => name)],
            [['Name', 'Detail'], people],
            lines.join('\n'),
          );
        }
  });

  it('drops no row that could be data', async () => {
    const files = {
      'Name,\nAnn,\nBob,left\nCy,moved\nDi,away': ['Ann', 'Bob', 'Cy', 'Di'],
      'Name,Town,,\n\nAnn,Graz,,moved\nBob,Linz,,left': ['Ann', 'Bob'],
      'Name,,\nAnn,,\nBob,3,4\nCy,5,9': ['Ann', 'Bob', 'Cy'],
      'Name,Age,,\nAnn,3,,\nBob,unknown,x,y\nCy,4,x,y\nDi,5,x,y': ['Ann', 'Bob', 'Cy', 'Di'],
      'Ann\nBob,b@x,3\nCy,c@x,4': ['Ann', 'Bob', 'Cy'],
      'Ann\n\nBob,3\nCy,4': ['Ann', 'Bob', 'Cy'],
      'Readings\n7\n1,5,2\n3,4,9': [7, 1, 3],
      'Ann,1990\nBob,1985': ['Ann', 'Bob'],
      'Ann,2024-01-05\nBob,2024-02-01': ['Ann', 'Bob'],
      'low,high\nabsent,pending\n1,2\n3,4': ['absent', '1', '3'],
      'word,meaning\nword,meaning\ncat,animal': ['word', 'cat'],
    };
    for (const [text, firsts] of Object.entries(files))
      assert.deepEqual(
        (await read(text)).rows.map(([first]) => first),
        firsts,
        text,
      );
  });

  it('is a label and evenly rising numbers, unless there is none', async () => {
    const text = 'Ring,50,52,54\nGold,5,2,7\nSilver,3,4,1\n';
    const { names, rows, report } = await read(text);
    assert.deepEqual([names, rows.length], [['Ring', '50', '52', '54'], 2]);
    assert.match(report, /--header none/);
    assert.deepEqual((await read(text, { header: 'none' })).rows[0], ['Ring', 50, 52, 54]);
    assert.equal((await read(text.replace('54', '57'))).rows.length, 3);
    assert.deepEqual((await read('[["a"],["b"]]', { header: 'none' }, 'a.json')).rows, [['a'], ['b']]);
  });

  it('lists every row that it skips, and keeps all below a line that it is told', async () => {
    const text = 'Stock,,\n\nitem,mass,n\n,[kg],pcs\nGlue,2,1\n\n,,\nitem,mass,n\nOil,3,4\nTotal,5,5\n';
    assert.deepEqual((await read(text)).skipped, [
      { line: 1, reason: 'title', text: 'Stock' },
      { line: 4, reason: 'units', text: '[kg] | pcs' },
      { line: 6, lastLine: 7, reason: 'blank', text: '' },
      { line: 8, reason: 'header', text: 'item | mass | n' },
      { line: 10, reason: 'totals', text: 'Total | 5 | 5' },
    ]);
    const { report } = await read(text);
    assert.match(report, /1 title row above line 3 skipped: "Stock" \(--header none keeps/);
    assert.match(report, /line 10 skipped: "Total \| 5 \| 5" \(--header 3 keeps it/);
    assert.equal((await read(text, { header: 'none' })).rows[0][0], 'Stock');
    assert.ok((await read(`${'x'.repeat(500)}\n`.repeat(20) + text)).report.length < 700);
    const told = await read(text, { header: 3 });
    assert.deepEqual(
      told.rows.map(([item]) => item),
      [null, 'Glue', 'item', 'Oil', 'Total'],
    );
    assert.match(told.report, /line 10 kept, though it looks like the totals/);
    await assert.rejects(read(text, { header: 2 }), { message: /no row begins on line 2/ });
    await assert.rejects(read(text, { header: 0 }), { code: 'INVALID_PARAMS' });
  });
});

describe("an import's values", () => {
  it('stay text where numbers would merge or rewrite them', async () => {
    for (const [fields, why] of [
      [['2.1', '2.2', '2.10'], /both "2.1" and "2.10" on line 4/],
      [['31E2', '7', '5E10'], /"31E2" on line 2, which may be a code/],
      [['0.1234567890123456789', '0.1234567890123456788'], /would be one number/],
      [['3.3333333333333333', '3.3333333333333334'], /would be one number/],
      [['12345678901234567890.5', '2'], /would round/],
    ] as [string[], RegExp][]) {
      const { values, report } = await column(fields);
      assert.deepEqual(values, fields);
      assert.match(report, why);
    }
  });

  it('are numbers with a note where only their last digits go', async () => {
    const averages = [
      '3.3333333333333333',
      '2.5000000000000000',
      '10.6666666666666667',
      '2.50000000000000000000',
    ];
    const long = await column(averages);
    assert.deepEqual(long.values, averages.map(Number));
    assert.match(long.report, /rounds the last digits of "3.3333333333333333" on line 2 \(--text/);
    const versions = await column(['1.9', '1.10', '1.11']);
    assert.deepEqual(versions.values, [1.9, 1.1, 1.11]);
    assert.match(versions.report, /loses the last zero of "1.10" on line 3 \(--text/);
    assert.doesNotMatch((await column(['1.10', '2.50', '3'])).report, /--text/);
    assert.deepEqual((await column(['1E5', '0.003', '2.5'])).values, [100000, 0.003, 2.5]);
  });

  it('are numbers as prices, accounts and measurements write them', async () => {
    for (const [fields, values] of [
      [
        ['1.10', '2.5', '3', '3.00'],
        [1.1, 2.5, 3, 3],
      ],
      [
        ['31E2', '1.5E-3'],
        [3100, 0.0015],
      ],
      [
        ['1.000000000000000056e-01', '2'],
        [0.1, 2],
      ],
      [
        ['$-', '" $ -   "', '" $  (4.50)"', '$2'],
        [0, 0, -4.5, 2],
      ],
      [
        ['""', '"4"'],
        [null, 4],
      ],
    ] as [string[], unknown[]][])
      assert.deepEqual((await column(fields)).values, values);
  });

  it('have commas between thousands in a comma-separated file, unless told otherwise', async () => {
    const { values, report } = await column(['"12,500"', '"8,001"']);
    assert.deepEqual(values, [12500, 8001]);
    assert.match(report, /commas between thousands \(--decimal/);
    assert.deepEqual((await read('n\n"12,500"\n')).rows, [[12500]]);
    assert.deepEqual((await column(['"12,500"'], { decimal: ',' })).values, [12.5]);
    assert.deepEqual((await column(['"1,5"', '"2,5"'], { decimal: '.' })).values, ['1,5', '2,5']);
  });

  it('keep empty text, and the line ends inside quotes', async () => {
    const { values } = await column(['""', '', '"a\r\nb"', '"c\rd"', '"e\n\nf"']);
    assert.deepEqual(values, ['', null, 'a\r\nb', 'c\rd', 'e\n\nf']);
    await assert.rejects(read('a,b\r\n"x\r\ny",1\r\n1,2,3'), { message: /line 4/ });
  });

  it('stay as typed in a column that is named', async () => {
    assert.deepEqual((await column(['1.50', 'N/A'], { text: ['X'] })).values, ['1.50', 'N/A']);
    assert.deepEqual((await column(['1/2/2024'], { text: ['x'], dates: 'auto' })).values, ['1/2/2024']);
    assert.deepEqual((await read('[{"x":1}]', { text: ['x'] }, 'a.json')).rows, [['1']]);
    await assert.rejects(column(['1'], { text: ['y'] }), { message: /no column "y"/, hint: /"id", "x"/ });
  });

  it('are read rightly from a few words in a legacy encoding', async () => {
    const files = {
      win1252: [
        'plat,prix\ncrème brûlée,a\npâté,b\nthé à la menthe,c',
        'città,nome\nForlì,Niccolò\nCantù,è così',
        'nom,ville\nHélène,Orléans\nà côté,crème',
        'name,note\nx,£ only',
      ],
      gbk: ['张三', '王伟', '备注', '武汉', '咖啡'].map((word) => `name,kind\n${word},a`),
      win1251: ['name,city\nx,Москва'],
    };
    files.gbk.push(`sex${'\n男\n女'.repeat(50)}`);
    files.gbk.push(`a,b${'\n北京上海,广州'.repeat(30_000)}`);
    files.gbk.push(`name,sex${'\nsomeone,男\nsomeone else,女'.repeat(200)}`);
    for (const [encoding, texts] of Object.entries(files))
      for (const text of texts) {
        const { names, rows } = await read(iconv.encode(`${text}\n`, encoding));
        assert.equal([names, ...rows].join('\n'), text);
      }
  });

  it('stay numbers under units, where a dash stands for none', async () => {
    for (const units of [',$', '-,$', '[-],[kg]'])
      assert.deepEqual((await read(`id,amount\n${units}\n1,2.5\n2,3\n`)).rows.flat(), [1, 2.5, 2, 3]);
    assert.equal((await read('id,amount\n-,-\n1,2.5\n')).rows.length, 2);
  });

  it('are Chinese where only the header of many numbers is', async () => {
    const text = `日期,金额\n${'20240105,12.5\n'.repeat(5000)}`;
    assert.deepEqual((await read(iconv.encode(text, 'gbk'))).names, ['日期', '金额']);
  });
});

describe("an import's dates", () => {
  it('stay as typed unasked, and the report names their column', async () => {
    const { values, report } = await column(['31/01/2024', '01/02/2024']);
    assert.deepEqual(values, ['31/01/2024', '01/02/2024']);
    assert.match(report, /column "x" keeps dates .* --dates/);
    assert.doesNotMatch((await column(['2024-01-31'])).report, /dates/);
  });

  it('become ISO from each usual spelling', async () => {
    const days = [
      '31/01/2024',
      '1/31/2024',
      '31.01.24',
      '31 Jan 2024',
      '31-JAN-24',
      '"Wed, January 31st, 2024"',
      '2024/1/31',
      '2024年1月31日',
    ];
    for (const day of days)
      assert.deepEqual((await column([day], { dates: 'auto' })).values, ['2024-01-31'], day);
    const times = ['1/31/2024 12:05 AM', '2/1/2024 1:05:09 pm', '2024-03-04', 'N/A', ''];
    assert.deepEqual((await column(times, { dates: 'auto' })).values, [
      '2024-01-31 00:05',
      '2024-02-01 13:05:09',
      '2024-03-04',
      null,
      null,
    ]);
    assert.deepEqual((await read('[{"a":"31 Jan 2024"}]', { dates: 'auto' }, 'a.json')).rows, [
      ['2024-01-31'],
    ]);
  });

  it('stop where day and month are in doubt, and follow the answer', async () => {
    await assert.rejects(column(['03/04/2024'], { dates: 'auto' }), {
      message: 'data.csv, line 2: "03/04/2024" in column "x" could be 2024-04-03 or 2024-03-04.',
      hint: /--dates dmy/,
    });
    assert.deepEqual((await column(['03/04/2024'], { dates: 'dmy' })).values, ['2024-04-03']);
    assert.deepEqual((await column(['03/04/2024'], { dates: 'mdy' })).values, ['2024-03-04']);
    await assert.rejects(column(['13/04/2024'], { dates: 'mdy' }), { message: /no date in the order mdy/ });
    await assert.rejects(column(['13/04/2024', '04/13/2024'], { dates: 'auto' }), { message: /line 3/ });
  });

  it('are left alone beside what is no date', async () => {
    for (const fields of [
      ['31/01/2024', '30/02/2024'],
      ['31/01/2024', 'soon'],
      ['1.2.10', '1.3.11'],
    ])
      assert.deepEqual((await column(fields, { dates: 'auto' })).values, fields);
  });
});
