/** A workspace that needs all that a package ships: pnpm, the script guest, the SQL guest and SQLite. */
export const PACKAGES = [
  { name: 'loud', version: '1.0.0', files: { 'index.js': 'module.exports = (text) => text.toUpperCase();' } },
];

export const FILES = {
  'shout.tool.js': `module.exports = {
    getMetadata: () => ({ id: 'shout' }),
    getDependencies: () => ({ loud: '1' }),
    execute: () => require('loud')('packed'),
  };`,
  'triple.ts': `export const meta = { type: 'udf', funcName: 'triple', udf: { name: 'triple' } };
    export const triple = (n: number) => n * 3;`,
};
