import assert from 'node:assert/strict';
import { assertFails, useWorkspace, valueOf } from './setup';

const SCHEMA = "{ type: 'object', properties: { n: { type: 'number', default: 1 } } }";
const plain = (body, more = '') =>
  `{ description: 'A test.', inputSchema: ${SCHEMA}, ${more} async execute({ n }, context) { ${body} } }`;

describe('running exported tools', function () {
  this.timeout(60_000);
  const world = useWorkspace();
  const value = async (target, params) => valueOf(await world.crib.run(target, params));

  it('calls each tool of a file by its name or its export', async () => {
    const ambiguous = await world.run({
      'all.ts': `export const a = ${plain('return n + 1;')};
        export const tools = { a, 'b.c': ${plain('return n + 2;')} };
        export const make = async () => [${plain('return n + 3;', "name: 'own',")}];`,
    });
    assertFails(ambiguous, {
      code: 'AMBIGUOUS_NAME',
      hint: /all\.ts#a, all\.ts#tools\.b\.c, all\.ts#make\.own/,
    });
    const targets = ['a', 'all.ts#tools.a', 'all.ts#tools.b.c', 'own', 'all.ts#make'];
    const values = [];
    for (const target of targets) values.push(await value(target));
    assert.deepEqual(values, [2, 2, 3, 4, 4]);
    assertFails(await world.crib.run('a', { n: 'x' }), { code: 'INVALID_PARAMS' });
  });

  it('gives the context its services, and reads the settings', async () => {
    const source = `const name = ['WHO'].at(0);
      export const toolcrib = { environment: { type: 'object', properties: { [name]: { type: 'string' } }, required: [name] } };
      export default ${plain("context.logger.info('hi'); return [context.environment.get('WHO'), context.signal.aborted];")};`;
    assertFails(await world.run({ 'who.js': source }), { message: /WHO/ });
    const logs = [];
    const outcome = await world.again({}, { env: { WHO: 'me' }, onLog: ({ message }) => logs.push(message) });
    assert.deepEqual([valueOf(outcome), logs], [['me', false], ['hi']]);
  });

  it('runs a CommonJS module that is the tool', async () => {
    assert.equal(
      await world.value({ 'one.cjs': `module.exports = ${plain('return this.description;')};` }),
      'A test.',
    );
  });
});
