import { zodRelease } from '../support/zod';

/** A workspace that needs all that a package ships: pnpm, the script guest, the SQL guest and SQLite. */
export const PACKAGES = [
  { name: 'loud', version: '1.0.0', files: { 'index.js': 'module.exports = (text) => text.toUpperCase();' } },
  zodRelease(),
];

export const FILES = {
  'shout.tool.js': `module.exports = {
    getMetadata: () => ({ id: 'shout' }),
    getDependencies: () => ({ loud: '1' }),
    execute: () => require('loud')('packed'),
  };`,
  'repeat.ts': `import { z } from 'zod';
    export const toolcrib = { dependencies: { zod: '^4.0.0' } };
    export default {
      description: 'Repeats a word.',
      inputSchema: z.object({ word: z.string().default('ho'), times: z.number().int().default(3) }),
      execute: ({ word, times }: { word: string; times: number }) => word.repeat(times),
    };`,
  'triple.ts': `export const meta = { type: 'udf', funcName: 'triple', udf: { name: 'triple' } };
    export const triple = (n: number) => n * 3;`,
};
