const { CLI, folderWith } = require('../fixtures');
const { compareCalls, connect, tool } = require('../shout');

module.exports = async () => {
  const { call, close } = await connect(
    CLI,
    'mcp',
    '--workspace',
    folderWith({ 'shout.tool.js': tool('!') }),
  );
  await compareCalls({ through: '`toolcrib mcp`', goal: 3, call });
  await close();
};
