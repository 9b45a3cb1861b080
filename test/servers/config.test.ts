import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { editorCandidates, serverStartIn, withServers } from '../../src/formats/server/candidates';
import { Checker } from '../../src/language/check';
import { Workspace } from '../../src/workspace';
import { assertFails, tool } from '../run/setup';
import { makeFolder, writeFiles } from '../support/folders';
import { configOf, sdkServer } from './setup';

const open = (files) => new Workspace({ root: makeFolder(files), home: makeFolder() });
const namesIn = async (workspace) => (await workspace.list()).map(({ name }) => name);

describe('toolcrib.json', () => {
  const MISTAKES = [
    [{}, /exactly one of/],
    [{ file: 'a.js', command: 'x' }, /exactly one of/],
    [{ url: 'http://localhost/' }, /only stdio/],
    [{ file: 'gone.js' }, /no file gone\.js/],
    [{ file: __filename }, /outside the workspace/],
    [{ package: 'x@file:../x' }, /a name in the registry/],
    [{ package: '../x' }, /a name in the registry/],
    [{ command: 'x', bin: 'y' }, /only with "package"/],
    [{ command: 'x', args: 'y' }, /"args" must be a list/],
    [{ command: 'x', env: { A: 1 } }, /values are text/],
    [{ command: 'x', permissions: { net: 'example.com' } }, /"net" must be a list/],
  ] as const;

  it('reports each mistake, which stops only its own server', async () => {
    for (const [bad, message] of MISTAKES) {
      const workspace = open({ 'a.js': '', ...configOf({ bad, good: { file: 'a.js' } }) });
      const [finding] = await new Checker(workspace).check();
      assert.deepEqual(
        [finding.file, finding.code, finding.severity],
        ['toolcrib.json', 'invalid-config', 'error'],
      );
      assert.match(finding.message, message);
      await assert.rejects(workspace.describe('bad/tool'), { code: 'INVALID_SCRIPT', message });
      assert.equal((await workspace.catalog.resolve('good')).script.error, undefined);
    }
  });

  it('marks a misspelt field in a file with a BOM, CRLF and comments', async () => {
    const text = '\uFEFF{\r\n  // Mine\r\n  "servers": { "a": { "command": "x", "arg": [] }, },\r\n}';
    const workspace = open({ 'toolcrib.json': text });
    const [{ line, column, severity, message }, ...others] = await new Checker(workspace).check();
    assert.deepEqual([line, column, severity, others], [3, 39, 'warning', []]);
    assert.match(message, /Did you mean "args"/);
    assert.deepEqual(await namesIn(workspace), ['a']);
  });

  it('leaves other scripts alone when it is broken or too new', async () => {
    for (const [text, message] of [
      ['{ "servers": ', /not valid JSON/],
      ['{ "version": 2 }', /newer Toolcrib/],
      ['['.repeat(1e5), /too deeply/],
    ]) {
      const workspace = open({ 'toolcrib.json': text, 'a.tool.js': tool('') });
      assert.deepEqual(await namesIn(workspace), ['a', 'toolcrib.json']);
      assertFails(await workspace.run('toolcrib.json'), { code: 'INVALID_SCRIPT', message });
      await workspace.close();
    }
  });

  it('excludes files from the search, and includes some that git ignores', async () => {
    const names = ['a', 'test/b', 'src/c.old', 'made/d', 'made/deep/e', 'other/f'];
    const workspace = open({
      '.gitignore': 'made\nother',
      ...Object.fromEntries(names.map((name) => [`${name}.tool.js`, tool('')])),
    });
    assert.deepEqual(await namesIn(workspace), ['a', 'b', 'c.old']);
    writeFiles(
      workspace.root,
      configOf({}, { include: ['./made/*.{js,ts}', 'test'], exclude: ['test/', '**/*.old.*'] }),
    );
    await workspace.catalog.refresh('toolcrib.json');
    assert.deepEqual(
      workspace.catalog.current().map(({ name }) => name),
      ['a', 'd'],
    );
    assert.equal((await workspace.catalog.resolve('test/b.tool.js')).script.name, 'b');
  });

  it("has a schema that knows the manual's examples", () => {
    const read = (file) => fs.readFileSync(path.join(__dirname, '../..', file), 'utf8');
    const schema = JSON.parse(read('media/toolcrib.schema.json'));
    for (const part of [schema, schema.definitions.server]) part.additionalProperties = false;
    const validate = new Ajv({ strict: false }).compile(schema);
    const examples = [...read('docs/mcp-servers.md').matchAll(/```json\n(.*?)```/gs)];
    assert.deepEqual(
      examples.map(([, text]) => validate(JSON.parse(text))),
      [true, true],
    );
  });
});

describe('the servers that the editor offers', () => {
  it('finds the line that starts a server, and no client or comment', () => {
    const text = sdkServer();
    assert.equal(serverStartIn(text), text.indexOf('serveStdio(build'));
    assert.equal(serverStartIn(text.replace('serveStdio(build', '// serveStdio(build')), undefined);
    assert.equal(
      serverStartIn("import x from '@modelcontextprotocol/sdk/client'; new StdioClientTransport()"),
      undefined,
    );
  });

  it('takes the stdio servers of mcp.json without their values, and keeps what toolcrib.json has', () => {
    const root = makeFolder({ 'src/main.ts': '' });
    const servers = {
      'my notes': {
        command: 'npx',
        args: ['-y', 'notes@1', '${workspaceFolder}'],
        env: { TOKEN: 'hunter2' },
      },
      own: { type: 'stdio', command: 'npx', args: ['tsx', '${workspaceFolder}/src/main.ts'] },
      py: { command: 'python3', args: ['s.py'] },
      remote: { type: 'http', url: 'http://localhost/' },
      toolcrib: { command: 'npx', args: ['toolcrib', 'mcp'] },
    };
    const before = '{\n\t// Keep me\n\t"servers": { "py": { "command": "old" } }\n}';
    const after = withServers(before, editorCandidates(JSON.stringify({ servers }), root), root);
    assert.deepEqual(JSON.parse(after.replace('// Keep me', '"kept": true,')), {
      kept: true,
      servers: {
        py: { command: 'old' },
        'my-notes': { package: 'notes@1', args: ['.'], env: { TOKEN: '' } },
        own: { file: 'src/main.ts' },
        'py-2': { command: 'python3', args: ['s.py'] },
      },
    });
    assert.throws(() => withServers('{ broken', [], root), { code: 'INVALID_DATA' });
  });
});
