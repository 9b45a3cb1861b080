import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { script, tool } from '../../language/setup';
import { addFolder, extension, removeFolders, typeInto } from '../support/host';
import { eventually } from '../support/until';

describe('findings in the editor', () => {
  let root;
  const at = (file) => path.join(root, file);
  const shownFor = (file) =>
    vscode.languages.getDiagnostics(vscode.Uri.file(at(file))).filter(({ source }) => source === 'Toolcrib');
  const see = (file, ...codes) =>
    eventually(() =>
      assert.deepEqual(
        shownFor(file).map(({ code }) => code.value),
        codes,
      ),
    );
  const named = (id, more = '') => tool({ metadata: `{ id: '${id}', description: 'D'${more} }` });

  // Through vscode.executeCodeActionProvider, an edit that creates a file would lose its contents.
  async function apply(file, title) {
    const { quickFixes } = (await extension()).features.language;
    const [document, diagnostics] = [await vscode.workspace.openTextDocument(at(file)), shownFor(file)];
    const actions = await quickFixes.provideCodeActions(document, diagnostics[0].range, { diagnostics });
    assert.ok(await vscode.workspace.applyEdit(actions.find((action) => action.title === title).edit));
  }

  before(async () => {
    root = await addFolder({
      'a.tool.js': named('a'),
      'b.tool.js': named('b'),
      'closed.ts': script({ head: 'const meta' }),
    });
  });
  after(() => removeFolders(root));

  it('cover files that are not open, and follow the disk', async () => {
    await see('closed.ts', 'meta-not-exported');
    fs.writeFileSync(at('closed.ts'), script({ code: 'export async function twice() {}' }));
    await see('closed.ts', 'udf-async');
    fs.rmSync(at('closed.ts'));
    await see('closed.ts');
  });

  it('show for unsaved text, and go with their fix', async () => {
    const document = await typeInto(at('a.tool.js'), named('a').replace("'string'", "'strnig'"));
    await see('a.tool.js', 'invalid-schema');
    assert.equal(document.getText(shownFor('a.tool.js')[0].range), "'strnig'");
    await apply('a.tool.js', 'Change to "string"');
    await see('a.tool.js');
    assert.equal(document.getText(), named('a'));
  });

  it('are worked out again only for the file that is edited, and can be ignored', async () => {
    const { problems } = (await extension()).features.language;
    const before = problems.checks;
    const document = await typeInto(at('a.tool.js'), named('a').replace('params.text', 'params.other'));
    await see('a.tool.js', 'unknown-param');
    assert.equal(problems.checks, before + 1);
    await apply('a.tool.js', 'Ignore unknown-param on this line');
    await see('a.tool.js');
    assert.match(document.getText(), /\n {4}\/\/ toolcrib-ignore unknown-param\n {4}return/);
  });

  it('reach the other file of a duplicate name', async () => {
    await typeInto(at('a.tool.js'), named('b'));
    await see('b.tool.js', 'duplicate-name');
    assert.equal(shownFor('b.tool.js')[0].relatedInformation[0].location.uri.fsPath, at('a.tool.js'));
    await typeInto(at('a.tool.js'), named('a'));
    await see('b.tool.js');
  });

  it('create a missing manual, and come back when it goes', async () => {
    await typeInto(at('a.tool.js'), named('a', ", manual: '@manual://a'"));
    await see('a.tool.js', 'manual-not-found');
    await apply('a.tool.js', 'Create a.manual.md');
    await see('a.tool.js');
    assert.match(fs.readFileSync(at('a.manual.md'), 'utf8'), /\| `text` \| string/);
    fs.rmSync(at('a.manual.md'));
    await see('a.tool.js', 'manual-not-found');
  });
});
