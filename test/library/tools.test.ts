import assert from 'node:assert/strict';
import { once } from 'node:events';
import { shippedFile } from '../../src/shipped';
import { DOUBLE_UDF, toolSource } from '../editor/support/tools';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';

const FILES = {
  'parcel.tool.js': toolSource('send parcel', 'return [params, process.env.DEPOT ?? null];', {
    description: 'Sends a parcel.',
    parameters: {
      properties: { 'stops[]': { type: 'array', items: { type: 'string' } }, count: { type: 'integer' } },
    },
    environment: { type: 'object', properties: { DEPOT: { type: 'string' } } },
  }),
  'wait.tool.js': toolSource(
    'wait',
    'console.log("depot " + process.env.DEPOT); await new Promise(() => setInterval(() => {}, 99));',
  ),
  'double.ts': DOUBLE_UDF,
};

describe('crib.tools()', () => {
  let root, crib;
  const open = async (files) =>
    (crib = await require(shippedFile('index.js')).openWorkspace((root = makeFolder(files)), {
      home: makeFolder(),
    }));
  afterEach(() => crib.close());

  it('gives safe names, takes what models send, and runs the code that is on disk', async () => {
    const [parcel, ...others] = await (await open(FILES)).tools({ env: { DEPOT: 'north' } });
    assert.deepEqual(Object.keys(parcel), ['name', 'description', 'inputSchema', 'execute']);
    assert.deepEqual([parcel.name, parcel.description, others.length], ['send_parcel', 'Sends a parcel.', 1]);
    const [stops] = Object.keys(parcel.inputSchema.properties);
    assert.match(stops, /^\w+$/);
    assert.deepEqual(await parcel.execute({ [stops]: '["Oslo"]', count: null }), [
      { 'stops[]': ['Oslo'] },
      'north',
    ]);
    await assert.rejects(parcel.execute({ count: 'many' }), {
      code: 'INVALID_PARAMS',
      message: /^INVALID_PARAMS: .*count[^]*\nHint: /,
    });
    writeFiles(root, { 'parcel.tool.js': toolSource('send parcel', 'return "edited";') });
    assert.equal(await parcel.execute(), 'edited');
  });

  for (const field of ['abortSignal', 'signal']) {
    it(`is cancelled by ${field}, and keeps a variable from a tool that does not declare it`, async () => {
      const controller = new AbortController();
      const onLog = ({ message }) => controller.abort(message);
      const [, wait] = await (await open(FILES)).tools({ env: { DEPOT: 'north' }, onLog });
      await assert.rejects(wait.execute({}, { [field]: controller.signal }), { code: 'CANCELLED' });
      assert.match(controller.signal.reason, /depot undefined/);
    });
  }

  it('leaves a broken tool out, with a warning', async () => {
    await open({ 'broken.tool.js': toolSource('broken', 'return (;') });
    const warned = once(process, 'warning');
    assert.deepEqual(await crib.tools(), []);
    assert.match((await warned)[0].message, /broken\.tool\.js is not offered/);
  });

  it('warns of what a client would refuse in a computed schema', async () => {
    const built = `JSON.parse(Buffer.from('{"properties":{"n":{"multipleOf":5}}}').toString())`;
    await open({
      'built.tool.js': `module.exports = { getMetadata: () => ({}), getSchema: () => ${built}, execute() {} };`,
    });
    const warned = once(process, 'warning');
    assert.deepEqual((await crib.tools())[0].inputSchema.properties, { n: { multipleOf: 5 } });
    assert.match((await warned)[0].message, /^built: In "n": Gemini .*multipleOf/);
  });
});

describe('an exported tool that Gemini would refuse', () => {
  it('has a finding once it has been described, and is offered with its type list rewritten', async () => {
    const root = makeFolder({
      'tools.js': `const field = (type, more) => ({ type, ...more });
        export const tag = {
          description: 'Tags a note.',
          inputSchema: { type: 'object', properties: { note: field(['string', 'null']), tags: field('array', { uniqueItems: true }) } },
          execute: (input) => input,
        };`,
    });
    const { json, home } = commandLine(root);
    await json(['describe']);
    const { findings } = (await json(['check'])).document;
    assert.deepEqual(
      findings.map(({ code, line }) => [code, line]),
      [['agent-schema', 2]],
    );
    assert.match(findings[0].message, /^In "tags": Gemini .*uniqueItems/);
    const crib = await require(shippedFile('index.js')).openWorkspace(root, { home });
    try {
      const [tag] = await crib.tools();
      assert.deepEqual(tag.inputSchema.properties.note, { anyOf: [{ type: 'string' }, { type: 'null' }] });
      assert.deepEqual(await tag.execute({ note: null }), { note: null });
    } finally {
      await crib.close();
    }
  });
});
