import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';
import { commitAll } from '../../support/git';
import { addFolder, removeFolders, typeInto } from '../support/host';
import { eventually } from '../support/until';

const source = (name, wrap = (schema) => schema) => `module.exports = {
  getMetadata: () => ({ id: 'weather', description: 'D', permissions: { net: ['api.example'] } }),
  getSchema: () => (${wrap(`{ type: 'object', properties: {
    ${name}: { type: 'string' },
  } }`)}),
  execute: () => 1,
};`;
const computed = (name) =>
  source(name, (schema) => `[${schema}].find(Boolean)`).replace('weather', 'computed');

describe('working in a team', () => {
  const { showWarningMessage } = vscode.window;
  let root;
  const markedIn = (name) =>
    vscode.languages
      .getDiagnostics(vscode.Uri.file(path.join(root, name)))
      .filter(({ code }) => code === 'breaking-change')
      .map(({ range }) => range.start.line + 1);
  before(async () => {
    root = commitAll(
      await addFolder({ 'weather.tool.js': source('city'), 'computed.tool.js': computed('city') }),
    );
  });
  after(async () => {
    Object.assign(vscode.window, { showWarningMessage });
    await removeFolders(root);
  });

  it('marks a breaking edit on its line, until it is taken back', async () => {
    const document = await typeInto(path.join(root, 'weather.tool.js'), source('town'));
    await vscode.window.showTextDocument(document);
    await eventually(() => assert.deepEqual(markedIn('weather.tool.js'), [4]));
    await typeInto(path.join(root, 'weather.tool.js'), source('city'));
    await eventually(() => assert.deepEqual(markedIn('weather.tool.js'), []));
  });

  it('marks one in a computed schema when it is asked to compare', async () => {
    await typeInto(path.join(root, 'computed.tool.js'), computed('town'));
    await vscode.commands.executeCommand('toolcrib.diff');
    assert.deepEqual(markedIn('computed.tool.js'), [4]);
  });

  it('asks once for what all scripts declare', async () => {
    const prompts = [];
    vscode.window.showWarningMessage = async (_, { detail }) => (prompts.push(detail), 'Always Allow');
    await vscode.commands.executeCommand('toolcrib.grantAllDeclared');
    await vscode.commands.executeCommand('toolcrib.grantAllDeclared');
    assert.equal(prompts.length, 1);
    assert.match(prompts[0], /computed: connect to api.example\n.*weather: connect to api.example/);
  });
});
