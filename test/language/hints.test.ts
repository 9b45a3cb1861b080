import assert from 'node:assert/strict';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { finds, script, silent, tool } from './setup';

const hinting = (annotations, permissions = '{}') =>
  tool({
    metadata: `{ id: 'demo', description: 'D', permissions: ${permissions}, annotations: ${annotations} }`,
  });

describe("a tool's hints", () => {
  it('must not promise more than it asks for', () => {
    finds('contradicted-hint', hinting('{ readOnlyHint: «true» }', "{ write: ['out'] }"), {
      'Change to false': 'readOnlyHint: false',
    });
    const section =
      "permissions: { run: true }, tool: { name: 'twice', description: 'D', inputJSONSchema: { type: 'object' }, annotations: { openWorldHint: «false» } }";
    finds(
      'contradicted-hint',
      script({ type: "type: 'tool'", section, code: 'export const twice = () => 2;' }),
      { 'Change to true': 'openWorldHint: true' },
    );
    silent(hinting('{ readOnlyHint: true }', "{ net: ['example.com'], read: ['.'] }"));
    silent(hinting('{ readOnlyHint: false, openWorldHint: true }'));
  });

  it('must not promise more than it was granted', async () => {
    const cli = commandLine(makeFolder({ 'demo.tool.js': hinting('{ openWorldHint: false }') }));
    const messages = async () => (await cli.json(['check'])).document.findings.map(({ message }) => message);
    assert.deepEqual(await messages(), []);
    await cli.run(['grant', 'demo', '--allow-net', 'example.com']);
    assert.match(
      (await messages()).join(),
      /^openWorldHint is false, but the tool is allowed to use the network/,
    );
  });

  it('must be spelt as MCP spells them', () => {
    finds(
      'invalid-meta',
      hinting('{ «readOnly»: true }'),
      { "Change to 'readOnlyHint'": 'readOnlyHint: true' },
      { severity: 'warning' },
    );
    finds('invalid-meta', hinting("{ destructiveHint: «'yes'» }"));
    finds('invalid-meta', hinting('«true»'));
  });
});
