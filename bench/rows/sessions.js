const { setTimeout: delay } = require('node:timers/promises');
const { SandboxService } = require('../../dist');
const { HOME, bareNode, folderWith, valueOf } = require('../fixtures');
const { compare, timed } = require('../measure');

module.exports = async () => {
  const service = new SandboxService({ workspace: folderWith({}), home: HOME });
  await service.start();
  await compare({
    work: 'a new base session and its first shell command / a bare Node start',
    goal: 2,
    async ours(round) {
      const ids = { sessionId: `s${round}`, userId: 'u' };
      const result = await timed(async () => {
        const [box] = await service.connect({ ...ids, sandboxTypes: ['base'] });
        return valueOf(await box.callTool('run_shell_command', { command: 'echo hi' })).content[0].text;
      });
      await service.release(ids);
      await delay(50);
      return result;
    },
    peer: bareNode,
  });
  await service.stop();
};
