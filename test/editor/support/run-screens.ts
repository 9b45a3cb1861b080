import assert from 'node:assert/strict';
import { eventually } from './until';

export async function runFromPalette(editor, name) {
  await editor.palette('Toolcrib: Run Tool');
  await editor.page.getByPlaceholder('Choose a tool to run').waitFor();
  await editor.choose(name);
}

/** Waits until the run panel of the tool `name` is in front, and gives its frame. */
export async function panelOf(editor, name) {
  const heading = editor.webview().getByRole('heading', { name, exact: true, level: 1 });
  await eventually(() => heading.waitFor({ timeout: 1000 }));
  return editor.webview();
}

/** Waits until the run panel of the tool `name` shows `pattern` in its result. */
export async function seeResult(editor, name, pattern) {
  const result = (await panelOf(editor, name)).getByRole('region', { name: 'Result' });
  await eventually(async () => assert.match((await result.innerText()).replace(/\s+/g, ' '), pattern));
}
