import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';
import { connectTo, textOf } from '../../mcp/client';
import { writeFiles } from '../../support/folders';
import { addFolder, extension, removeFolders } from '../support/host';
import { toolSource } from '../support/tools';
import { eventually, until } from '../support/until';

const { executeCommand } = vscode.commands;
const SERVER = 'toolcrib.toolcrib/Toolcrib (served)';
const environment = { required: ['API_KEY'], properties: { API_KEY: { type: 'string' } } };
const lmTool = (name) =>
  vscode.lm.tools.find((tool) => tool.name.startsWith('mcp_') && tool.name.endsWith(`_${name}`));

describe('the MCP server of the editor', () => {
  let root, services, provider;
  before(async () => {
    const activated = await extension();
    [services, provider] = [activated.services, activated.features.agents.provider];
    const files = {
      'keyed.tool.js': toolSource('keyed', 'return process.env.API_KEY.length;', { environment }),
    };
    root = await addFolder(files, 'served');
  });
  after(async () => {
    await executeCommand('workbench.mcp.stopServer', SERVER);
    await removeFolders(root);
  });

  it('puts the tools in vscode.lm.tools once it is started, and follows the files', async () => {
    await until('the tool', async () => {
      await executeCommand('workbench.mcp.startServer', SERVER);
      return lmTool('keyed');
    });
    writeFiles(root, { 'added.tool.js': toolSource('added', 'return 1;', { description: 'New here' }) });
    await eventually(() => assert.equal(lmTool('added')?.description, 'New here'));
  });

  it("hands the server that it started the editor's secrets", async () => {
    // Calling a tool from here needs a dialog, so this one shows its secret's length in its description.
    await services.secrets.set(path.join(root, 'shows.tool.js'), 'API_KEY', 'seven77');
    const getMetadata = 'getMetadata: () => ({ description: `${process.env.API_KEY?.length} characters` })';
    writeFiles(root, { 'shows.tool.js': `module.exports = { ${getMetadata}, execute() {} };` });
    await eventually(() => assert.equal(lmTool('shows')?.description, '7 characters'));
  });

  it('gives a tool the secret that a run in the editor gets, also when it is set later', async () => {
    const definitions = await provider.provideMcpServerDefinitions();
    const { command, args, env } = await provider.resolveMcpServerDefinition(
      definitions.find(({ args }) => args.includes(root)),
    );
    const server = { command, args, env: { ...process.env, ...env } };
    const agent = await connectTo(server);
    try {
      assert.match(textOf(await agent.call('keyed', {})), /^MISSING_ENV_VAR/);
      await services.secrets.set(path.join(root, 'keyed.tool.js'), 'API_KEY', 'eleven-long');
      assert.equal(textOf(await agent.call('keyed', {})), '11');
      assert.equal((await executeCommand('toolcrib.runTool', 'keyed', {})).value, 11);
      const second = await connectTo(server);
      assert.match(
        textOf(await second.call('keyed', {}).finally(() => second.client.close())),
        /cannot be read/,
      );
    } finally {
      await agent.client.close();
    }
  });

  it('is copied as a configuration that works without Node, and without unshared secrets', async () => {
    const { mcpServers } = JSON.parse(await executeCommand('toolcrib.copyMcpConfiguration'));
    const server = Object.values(mcpServers).find(({ args }) => args.includes(root));
    assert.equal(path.dirname(server.command), path.join(services.workspaces.all()[0].store.home, 'bin'));
    const agent = await connectTo({ ...server, env: { PATH: '/nowhere' } });
    assert.match(
      textOf(await agent.call('keyed', {}).finally(() => agent.client.close())),
      /^MISSING_ENV_VAR.*API_KEY/,
    );
  });
});
