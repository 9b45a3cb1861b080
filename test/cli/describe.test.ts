import assert from 'node:assert/strict';
import { openWorkspace } from '../../src/frontends/library';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const SCHEMA = {
  type: 'object',
  properties: { city: { type: 'string', description: 'Where.' } },
  required: ['city'],
};
const tool = (metadata, schema = JSON.stringify(SCHEMA), before = '') =>
  `${before}\nmodule.exports = { getMetadata() { return ${metadata}; }, getSchema() { return ${schema}; }, execute: () => 'ran' };`;
const words = (description) => `module.exports = { id: 'worked-out', description: '${description}' };`;
const FILES = {
  'plain.tool.js': tool("{ description: 'Plain.' }"),
  'computed.tool.js': tool("require('./words')", undefined, "console.log('loaded');"),
  'words.js': words('First.'),
  'double.js':
    "export const meta = { type: 'udf', funcName: 'double', udf: { name: 'double' } }; export const double = (x) => x * 2;",
};

describe('toolcrib describe', () => {
  it('describes every tool, as the library does', async () => {
    const root = makeFolder(FILES);
    const cli = commandLine(root);
    const { code, document } = await cli.json(['describe']);
    const annotations = { readOnlyHint: true, openWorldHint: false };
    assert.equal(code, 0);
    assert.deepEqual(document, {
      tools: [
        { name: 'plain', file: 'plain.tool.js', description: 'Plain.', inputSchema: SCHEMA, annotations },
        {
          name: 'worked-out',
          file: 'computed.tool.js',
          description: 'First.',
          inputSchema: SCHEMA,
          annotations,
        },
      ],
      problems: [],
    });
    const crib = await openWorkspace(root, { home: makeFolder() });
    assert.deepEqual(await crib.describe().finally(() => crib.close()), document);
    assert.equal(
      (await cli.run(['describe', 'plain'])).stdout,
      'plain  plain.tool.js\n  Plain.\n  city  string  Where.\n',
    );
  });

  it('keeps an answer, for list too, until an imported file changes', async () => {
    const root = makeFolder(FILES);
    const cli = commandLine(root);
    const listed = async () => {
      const { document, stderr } = await cli.json(['list']);
      assert.equal(stderr, '');
      const { name, description } = document.scripts.find(({ file }) => file === 'computed.tool.js');
      return [name, description];
    };
    assert.deepEqual(await listed(), ['computed', '']);
    assert.match((await cli.run(['describe', 'computed.tool.js'])).stderr, /loaded/);
    assert.deepEqual(await listed(), ['worked-out', 'First.']);
    assert.equal((await cli.run(['describe', 'worked-out'])).stderr, '');
    assert.equal((await cli.run(['run', 'worked-out', '--params', '{"city":"a"}'])).stdout, 'ran\n');
    writeFiles(root, { 'words.js': words('Later.') });
    assert.deepEqual(await listed(), ['computed', '']);
    assert.equal((await cli.json(['describe', 'computed'])).document.tools[0].description, 'Later.');
  });

  it('says how to give a tool the key that it checks for as it loads', async () => {
    const check =
      "if (!process.env.SKY_API_KEY) throw new Error('The SKY_API_KEY environment variable is missing.');";
    const cli = commandLine(
      makeFolder({ 'sky.tool.js': tool('{ description: String(1) + Date.name }', undefined, check) }),
    );
    const [{ error }] = (await cli.json(['describe'])).document.problems;
    assert.match(error.hint, /toolcrib env set sky SKY_API_KEY$/);
    await cli.run(['env', 'set', 'sky', 'SKY_API_KEY'], { input: 'a-made-up-key' });
    assert.deepEqual((await cli.json(['describe'])).document.problems, []);
  });

  it('reports what it cannot describe beside the rest', async () => {
    const outside = makeFolder({ 'secret.txt': 'x' });
    const read = `require('fs').readFileSync(${JSON.stringify(`${outside}/secret.txt`)}, 'utf8')`;
    const root = makeFolder({
      ...FILES,
      'denied.tool.js': tool(`{ description: ${read} }`),
      'invalid.tool.js': tool('{}', "{ type: 'text' }"),
    });
    const { code, document } = await commandLine(root).json([
      'describe',
      'plain',
      'denied',
      'invalid',
      'double',
      'nothing',
    ]);
    assert.equal(code, 1);
    assert.deepEqual(
      document.tools.map(({ name }) => name),
      ['plain'],
    );
    assert.deepEqual(Object.fromEntries(document.problems.map(({ file, error }) => [file, error.code])), {
      'denied.tool.js': 'PERMISSION_DENIED',
      'invalid.tool.js': 'INVALID_SCRIPT',
      double: 'NOT_FOUND',
      nothing: 'NOT_FOUND',
    });
  });
});
