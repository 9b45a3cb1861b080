import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { zodRelease } from '../../support/zod';
import { openEditor } from '../support/browser';
import { serveWorkspaceRegistry } from '../support/registry';
import { panelOf, seeResult } from '../support/run-screens';

// A clone in which nothing is installed, and nothing mentions Toolcrib.
const FILES = {
  'package.json': JSON.stringify({ dependencies: { zod: '^4.0.0' } }),
  'text.ts': `import { z } from 'zod';

export const repeat = {
  description: 'Repeats a word.',
  inputSchema: z.object({
    word: z.string().describe('What to say.').transform((word) => word.toUpperCase()),
    times: z.number().int().default(2),
  }),
  execute({ word, times }: { word: string; times: number }) {
    const said = word.repeat(times);
    return { said };
  },
};

export const silence = { description: 'Says nothing.', inputSchema: z.object({}), execute: () => '' };
`,
  'make.ts': `export const make = (said: string, inputSchema: object) => ({ description: 'Says.', inputSchema, execute: () => said });`,
  'made.ts': `import { make } from './make.js';
export const hidden = make('found', { type: 'object' });
`,
  'dated.ts': `import { z } from 'zod';
export const dated = { description: 'Takes a date.', inputSchema: z.object({ day: z.date() }), execute: () => '' };
`,
};

describe('a zod tool in the packaged extension', () => {
  let editor, registry;
  before(async () => {
    registry = await serveWorkspaceRegistry([zodRelease()]);
    editor = await openEditor({ files: { ...FILES, ...registry.files } });
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => Promise.all([editor?.stop(), registry.close()]));

  const lenses = (title) => editor.page.locator('.codelens-decoration a', { hasText: title });

  it('gets a row, a CodeLens, a form and a saved case', async () => {
    await editor.showToolcrib();
    await editor.treeRow('Tools', 'silence').waitFor();
    await editor.treeRow('Tools', 'repeat').click();
    await lenses('Debug').nth(1).waitFor();
    await lenses('Run').first().click();
    const panel = await panelOf(editor, 'repeat');
    await panel.getByText('What to say.').waitFor();
    await panel.getByLabel('word', { exact: true }).fill('ho');
    await editor.press('Run', panel);
    await seeResult(editor, 'repeat', /Succeeded.*said: "HOHO"/);

    await editor.press('Save as Case', panel);
    await editor.answer('Save as a case of repeat', 'twice');
    await editor.notification('Saved "twice" in text.repeat.cases.json').waitFor();
    const { cases } = JSON.parse(fs.readFileSync(path.join(editor.root, 'text.repeat.cases.json'), 'utf8'));
    assert.deepEqual([cases[0].params.word, cases[0].expect], ['ho', { value: { said: 'HOHO' } }]);
  });

  it('stops at a breakpoint in execute', async () => {
    const { page } = editor;
    await page.locator('.view-line', { hasText: /return\s\{\ssaid/ }).click();
    await editor.palette('Debug: Toggle Breakpoint');
    await page.locator('.codicon-debug-breakpoint').first().waitFor();
    await lenses('Debug').first().click();
    await page.locator('.debug-top-stack-frame-line').first().waitFor();
    await editor.palette('Run and Debug: Focus on Variables View');
    await page.getByRole('treeitem', { name: /^said, value 'HOHO'/ }).waitFor();
    await editor.palette('Debug: Continue');
    await page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
  });

  it('says that the parameters are unknown where the schema does not load', async () => {
    await editor.palette('Toolcrib: Run Tool');
    await editor.choose('dated');
    const panel = await panelOf(editor, 'dated');
    await panel.getByText('The parameters are not known until the tool loads.').waitFor();
  });

  it('is looked for in a file whose syntax shows none, and again after an edit', async () => {
    await editor.openFile('made.ts');
    await editor.palette('Toolcrib: Run Tool');
    await editor.choose('Look for tools in made.ts');
    await seeResult(editor, 'hidden', /Succeeded.*found/);
    fs.writeFileSync(path.join(editor.root, 'made.ts'), FILES['made.ts'].replace('found', 'edited'));
    await editor.press('Run', await panelOf(editor, 'hidden'));
    await seeResult(editor, 'hidden', /Succeeded.*edited/);
  });
});
