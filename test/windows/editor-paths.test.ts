// The editor cannot run under Wine. Its module for paths can, with a stand-in for the few members that it uses.
import assert from 'node:assert/strict';
import Module from 'node:module';
import path from 'node:path';
import { Workspace } from '../../src/workspace';
import { makeFolder, writeFiles } from '../support/folders';
import { toolWith, valueOf } from '../support/sandbox';

const vscode = {
  // `Uri.fsPath` has the drive letter in lower case.
  Uri: { file: (file) => ({ scheme: 'file', fsPath: file[0].toLowerCase() + file.slice(1) }) },
  workspace: { workspaceFolders: [], textDocuments: [] },
};

async function loadDocuments() {
  const { _load } = Module;
  Module._load = (name, ...rest) => (name === 'vscode' ? vscode : _load(name, ...rest));
  return import('../../src/frontends/editor/services/documents').finally(() => (Module._load = _load));
}

if (process.platform === 'win32') {
  describe("The editor's paths on Windows", () => {
    it('save a script and its import before a run, and give its findings one key', async () => {
      const { realPathOf, saveWithImports, uriOf } = await loadDocuments();
      const root = makeFolder({ 'One.tool.js': toolWith(`return 'old';`), 'Lib.js': '', 'Other.js': '' });
      const folder = vscode.Uri.file(root.toUpperCase());
      const unsaved = (name, text) => ({
        uri: vscode.Uri.file(path.join(folder.fsPath, name)),
        isDirty: true,
        async save() {
          writeFiles(root, { [name]: text });
          this.isDirty = false;
          return true;
        },
      });
      const textDocuments = [
        unsaved('One.tool.js', toolWith(`return require('./Lib.js');`)),
        unsaved('Lib.js', `module.exports = 'new';`),
        unsaved('Other.js', ''),
      ];
      vscode.workspace = { workspaceFolders: [{ uri: folder }], textDocuments };
      const workspace = new Workspace({ root: realPathOf(folder), home: makeFolder() });
      try {
        const { script } = await workspace.resolve('One');
        assert.notEqual(script.file, textDocuments[0].uri.fsPath);
        assert.deepEqual(uriOf(script.file), textDocuments[0].uri);
        await saveWithImports(workspace, script);
        assert.equal(valueOf(await workspace.run('One')), 'new');
        assert.equal(textDocuments[2].isDirty, true);
      } finally {
        await workspace.close();
      }
    });
  });
}
