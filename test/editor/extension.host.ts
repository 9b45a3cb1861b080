import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { contributes } from '../../package.json';
import { addFolder, extension, removeFolders } from './support/host';
import { toolSource } from './support/tools';
import { eventually } from './support/until';

describe('the extension', () => {
  it('registers every command that it declares', async () => {
    await extension();
    const registered = await vscode.commands.getCommands(true);
    assert.deepEqual(
      contributes.commands.filter(({ command }) => !registered.includes(command)),
      [],
    );
  });

  it('shows the sandbox level in the status bar, once there is a script', async () => {
    const root = await addFolder({ 'one.tool.js': toolSource('one', 'return 1;') });
    const { services, features } = await extension();
    const { sandbox } = await services.workspaces.all()[0].doctor();
    await eventually(() => assert.match(features.sandbox.text, new RegExp(`Sandbox: ${sandbox}$`))).finally(
      () => removeFolders(root),
    );
  });
});
