const fs = require('node:fs/promises');
const Papa = require('papaparse');

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

module.exports = {
  getMetadata() {
    return {
      id: 'csv-profile',
      description: 'Summarise each column of a CSV file: type, gaps, range and commonest values',
      version: '1.0.0',
      manual: '@manual://csv-profile',
      // This only asks. The user grants it, in the editor or with `toolcrib grant csv-profile --declared`.
      permissions: { read: ['data'] },
    };
  },

  getDependencies() {
    return { papaparse: '^5.4.1' };
  },

  getSchema() {
    return {
      parameters: {
        type: 'object',
        properties: {
          file: { type: 'string', default: 'data/rainfall.csv', description: 'A CSV file with a header row' },
          top: {
            type: 'integer',
            minimum: 0,
            default: 3,
            description: 'How many of the commonest values to list',
          },
        },
        required: ['file'],
        additionalProperties: false,
      },
    };
  },

  async execute({ file, top }, context) {
    const { data, errors } = Papa.parse(await this.readText(file), { skipEmptyLines: 'greedy' });
    const [header, ...rows] = data;
    if (!header) return { success: false, error: `${file} is empty.` };

    const badRow =
      errors.find(({ type }) => type === 'Quotes')?.row ??
      data.findIndex((row) => row.length > header.length);
    if (badRow >= 0) {
      return {
        success: false,
        error: `Row ${badRow + 1} of ${file} has a stray quote, or more cells than the header.`,
        suggestion: 'Make the header the first row, and put quotes around cells that hold the delimiter.',
      };
    }

    const columns = header.map((name, index) => {
      context.onProgress({ step: index + 1, total: header.length, message: `Column ${name}` });
      const cells = rows.map((row) => row[index]?.trim() ?? '');
      return { name: name.trim(), ...this.profile(cells, top) };
    });
    return { success: true, data: { rows: rows.length, columns } };
  },

  async readText(file) {
    const bytes = await fs.readFile(file);
    const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
    } catch {
      throw new Error(`${file} is neither UTF-8 nor UTF-16. Save it as "CSV UTF-8".`);
    }
  },

  profile(cells, top) {
    const values = cells.filter((cell) => cell !== '');
    const empty = cells.length - values.length;
    if (values.length > 0 && values.every((value) => NUMBER.test(value))) {
      const numbers = values.map(Number).sort((a, b) => a - b);
      const mean = numbers.reduce((sum, number) => sum + number) / numbers.length;
      return {
        type: 'number',
        empty,
        min: numbers[0],
        max: numbers.at(-1),
        mean: Number(mean.toPrecision(12)),
      };
    }
    const counts = new Map();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, top);
    return {
      type: 'text',
      empty,
      distinct: counts.size,
      commonest: commonest.map(([value, count]) => ({ value, count })),
    };
  },
};
