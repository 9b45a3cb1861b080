import assert from 'node:assert/strict';
import { eventually } from './until';

export async function runFromPalette(editor, name) {
  await editor.palette('Toolcrib: Run Tool');
  await editor.page.getByPlaceholder('Choose a tool to run').waitFor();
  await editor.choose(name);
}

/** Waits until the result editor of the script `name` shows `pattern`. */
export function seeResult(editor, name, pattern) {
  const lines = editor.page.locator(`.monaco-editor[data-uri*="/${name}.result"] .view-lines`);
  return eventually(async () => assert.match((await lines.innerText()).replace(/\s+/g, ' '), pattern));
}
