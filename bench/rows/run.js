const { openWorkspace } = require('../../dist');
const { CLI, HOME, folderWith, node, valueOf } = require('../fixtures');
const { compare, timed } = require('../measure');
const { INPUT, startAndCall, tool } = require('../shout');

module.exports = async () => {
  const folder = folderWith({ 'shout.tool.js': tool('!', true) });
  // Installs the package here, since the timed processes lack this shell's registry settings.
  const crib = await openWorkspace(folder, { home: HOME });
  valueOf(await crib.run('shout', INPUT));
  await crib.close();
  const args = ['run', 'shout', '--workspace', folder, '--json', '--params', JSON.stringify(INPUT)];
  await compare({
    work: '`toolcrib run`, the whole process / start an SDK server and call',
    goal: 0.8,
    rounds: 61,
    ours: () => timed(async () => valueOf(JSON.parse(await node(CLI, ...args)))),
    peer: () => startAndCall('!', 'lodash'),
  });
};
