import assert from 'node:assert/strict';
import { connect, textOf } from '../mcp/client';
import { writeFiles } from '../support/folders';
import { assertFails, eidos, tool, useWorkspace, valueOf } from './setup';

const REFUSAL = { isError: true, content: [{ type: 'text', text: 'not allowed' }] };

describe('what a script returns', () => {
  const world = useWorkspace();
  const BODY = `yield 1; if (params.fail) throw new Error('ran'); yield Promise.resolve(2); return params.last;`;

  for (const prefix of ['', 'async ']) {
    for (const [file, text] of Object.entries({
      'main.tool.js': `module.exports = { getMetadata: () => ({}), ${prefix}*execute(params) { ${BODY} } };`,
      'main.ts': eidos(`export ${prefix}function* main(params: any) { ${BODY} }`),
    })) {
      it(`runs the ${prefix}generator of ${file} to its end`, async () => {
        assert.equal(await world.value({ [file]: text }), 2);
        assert.equal(valueOf(await world.again({ last: 0 })), 0);
        assertFails(await world.again({ fail: true }), { code: 'TOOL_FAILED', message: 'ran' });
        assertFails(await world.again({ last: REFUSAL }), { message: 'not allowed' });
      });
    }
  }

  it('gives the items of an iterator as a list, at any depth', async () => {
    const body = `const map = new Map([['a', 1], ['b', 2n]]);
      if (params.endless) return { all: (function* () { for (;;) yield 'x'.repeat(1000); })() };
      if (!params.nested) return map.keys();
      const page = { number: 1, next() {}, [Symbol.iterator]() {} };
      return [map.entries(), 'a1'.matchAll(/\\d/g), new URLSearchParams('q=1').keys(), page];`;
    assert.deepEqual(await world.value(tool(body)), ['a', 'b']);
    assert.deepEqual(valueOf(await world.again({ nested: true })), [
      [
        ['a', 1],
        ['b', '2'],
      ],
      [['1']],
      ['q'],
      { number: 1 },
    ]);
    assertFails(await world.again({ endless: true }), { code: 'TOO_LARGE' });
  });

  it('runs a generator in SQL too', async () => {
    const meta = { type: 'udf', funcName: 'twice', udf: { name: 'twice' } };
    const text = `export const meta = ${JSON.stringify(meta)}; export function* twice(n) { yield n; yield n * 2; }`;
    assert.equal(await world.value({ 'twice.js': text }, [4]), 8);
    assert.deepEqual(valueOf(await world.crib.sql('select twice(4)'))[0].rows, [[8]]);
  });

  it('takes isError with content for a failure, and keeps the value', async () => {
    const outcome = await world.run(tool('return params;'), REFUSAL);
    assertFails(outcome, { code: 'TOOL_FAILED', message: 'not allowed' });
    assert.deepEqual(outcome.value, REFUSAL);
    assertFails(await world.again({ isError: true, content: [] }), { message: /isError: true/ });
    for (const data of [{ isError: true }, { ...REFUSAL, isError: false }])
      assert.deepEqual(valueOf(await world.again(data)), data);
    const caller = { 'outer.tool.js': tool(`return [await this.api.callTool('main', params)];`) };
    assert.deepEqual(await world.value(caller, REFUSAL), [REFUSAL]);
  });

  it('gives isError to an agent', async () => {
    writeFiles(world.root, { 'main.ts': eidos(`export const main = () => (${JSON.stringify(REFUSAL)});`) });
    const agent = await connect(world.root, world.home);
    try {
      const result = await agent.call('main', {});
      assert.equal(result.isError, true);
      assert.match(textOf(result), /^TOOL_FAILED: not allowed/);
    } finally {
      await agent.client.close();
    }
  });
});

describe("a package's probe of the system", () => {
  const world = useWorkspace();
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  const source = tool(`const read = (file) => require('fs').readFileSync(file);
    for (const file of ['/proc/self/exe', '/usr/bin/ldd', ...(params.caught ?? [])]) try { read(file); } catch {}
    if (params.fail) throw new Error('no such image');
    return params.needs ? read(params.needs) : 1;`);

  it('is no denial on a success, unlike any other read', async () => {
    const outcome = await world.run(source);
    assert.deepEqual([outcome.ok, outcome.denied], [true, undefined]);
    const target = `${world.root}/notes.txt`;
    assert.deepEqual((await world.again({ caught: [target] })).denied, [{ permission: 'read', target }]);
  });

  it('is blamed only for a failure that names it', async () => {
    assertFails(await world.run(source, { fail: true }), { code: 'TOOL_FAILED', message: 'no such image' });
    assertFails(await world.again({ needs: '/usr/bin/ldd' }), {
      code: 'PERMISSION_DENIED',
      hint: /main\S* --allow-read \/usr\/bin\/ldd( --workspace|$)/,
    });
  });
});
