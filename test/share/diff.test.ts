import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../../scripts/setup/commands';
import { breakingEdits } from '../../src/share/diff/marks';
import { eidos, tool } from '../run/setup';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';

const MAIN = 'export function main() {}';
const schema = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } } });
const lines = ({ document }) =>
  document.changes.map(({ tool, breaking, message }) => `${breaking ? '!' : ''}${tool}: ${message}`);

describe('toolcrib diff', () => {
  it('compares written, imported and zod schemas with a commit, from a folder of the repository', async () => {
    const zod = (shape) => `import { z } from 'zod';
      export const search = { description: 'Finds.', inputSchema: z.object({ ${shape} }), execute: () => 1 };`;
    const top = makeFolder({
      '.gitignore': 'node_modules',
      'my tools/gone.ts': eidos(MAIN, { name: 'gone' }),
      'my tools/moved.ts': eidos(MAIN, { name: 'moved' }),
      'my tools/shared.js': `module.exports = ${JSON.stringify(schema('city'))};`,
      'my tools/weather.tool.js': tool('', `getSchema() { return require('./shared'); }`),
      'my tools/search.ts': zod('limit: z.number().max(50)'),
    });
    const root = path.join(commitAll(top), 'my tools');
    fs.cpSync(path.join(ROOT, 'node_modules/zod'), path.join(root, 'node_modules/zod'), { recursive: true });
    const cli = commandLine(root);
    assert.deepEqual((await cli.json(['diff'])).document, { changes: [] });

    fs.rmSync(path.join(root, 'gone.ts'));
    fs.renameSync(path.join(root, 'moved.ts'), path.join(root, 'elsewhere.ts'));
    writeFiles(root, {
      'shared.js': `module.exports = ${JSON.stringify(schema('town'))};`,
      'search.ts': zod('limit: z.number().max(10)'),
      'fresh.ts': eidos(MAIN, { name: 'fresh' }, { permissions: { net: ['a.example'] } }),
    });
    commitAll(top);
    const result = await cli.json(['diff', 'HEAD~1']);
    assert.deepEqual(lines(result), [
      'fresh: It is new.',
      'fresh: It asks for a new permission: net a.example.',
      '!gone: It was removed.',
      '!search: The parameter "limit" is narrower: maximum was 50, and is 10.',
      '!weather: The parameter "city" was removed, or renamed to "town".',
    ]);
    assert.deepEqual([result.code, git(top, 'status', '--porcelain')], [1, '']);
  });

  it('passes a compatible change, and says what it cannot read', async () => {
    const root = makeFolder({ 'a.ts': eidos(MAIN) });
    const cli = commandLine(root, { env: { GIT_CEILING_DIRECTORIES: path.dirname(root), LC_ALL: 'C' } });
    assert.match((await cli.json(['diff'])).document.error.message, /not a git repository/);
    commitAll(root);
    assert.match((await cli.json(['diff', 'nope'])).document.error.message, /no commit "nope"/);
    writeFiles(root, { 'a.ts': eidos(MAIN, { inputJSONSchema: schema('city') }) });
    const { code, stdout } = await cli.run(['diff']);
    assert.deepEqual(
      [code, stdout],
      [0, 'main\n  The parameter "city" is new, and optional.\n\n1 change since HEAD, 0 breaking\n'],
    );
    writeFiles(root, { 'a.ts': eidos('export function main( {') });
    assert.match(
      lines(await cli.json(['diff'])).join('\n'),
      /^!main: Cannot tell what changed, as it cannot be read now: [^\n]+$/,
    );
  });

  it("compares an MCP server's tools", async () => {
    const server = (
      name,
    ) => `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
        'tools/list': { tools: [{ name: 'find', inputSchema: ${JSON.stringify(schema(name))} }] },
      }[method];
      const answer = result ? { result } : { error: { code: -32601, message: 'Unknown' } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
    });`;
    const servers = { mine: { file: 'server.js' }, other: { command: 'python3', args: ['other.py'] } };
    const root = commitAll(
      makeFolder({
        'toolcrib.json': JSON.stringify({ version: 1, servers }),
        'server.js': server('city'),
        'other.py': '',
      }),
    );
    writeFiles(root, { 'server.js': server('town') });
    assert.deepEqual(lines(await commandLine(root).json(['diff'])), [
      '!mine/find: The parameter "city" was removed, or renamed to "town".',
    ]);
  });

  it('places a break on the property that it concerns', () => {
    const [old, now] = ['city', 'town'].map((name) => eidos(MAIN, { inputJSONSchema: schema(name) }));
    const marks = breakingEdits('/a.ts', old, now, new Set());
    assert.deepEqual(
      marks.map(({ start, end }) => now.slice(start, end)),
      ['"town"'],
    );
  });
});
