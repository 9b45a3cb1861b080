const assert = require('node:assert/strict');
const { openWorkspace } = require('../../dist');
const { HOME, folderWith } = require('../fixtures');
const { compare, timed } = require('../measure');

const TOOL = `module.exports = {
  getMetadata: () => ({ id: 'fill' }),
  getSchema: () => ({ type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] }),
  execute({ count }) {
    const { storage } = this.api;
    if (count === 0) storage.clear();
    for (let n = 0; n < count; n++) storage.setItem('item ' + n, { n, note: 'some words of ordinary length' });
    return storage.length;
  },
};`;

module.exports = async () => {
  const crib = await openWorkspace(folderWith({ 'fill.tool.js': TOOL }), { home: HOME });
  const [{ execute }] = await crib.tools();
  const fill = (count) => async () => {
    await execute({ count: 0 });
    const { amount, answer } = await timed(() => execute({ count }));
    assert.equal(answer, count);
    return { amount, answer: true };
  };
  await compare({
    work: '3,000 `storage.setItem` / 300',
    goal: 12,
    rounds: 3,
    ours: fill(3000),
    peer: fill(300),
  });
  await crib.close();
};
