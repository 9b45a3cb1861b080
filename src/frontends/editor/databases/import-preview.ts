import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { fieldsOf, listOf } from '../../../base/json';
import { ToolcribError } from '../../../base/errors';
import { headerFrom, type ImportChoices } from '../../../import/choices';
import { TableReader, withTableReader } from '../../../import/table-reader';
import { withProgress } from '../services/progress';
import { importPage, type ImportPage } from './import-page';

/** The reader checks the values. */
function choicesIn(fields: unknown): ImportChoices {
  const form = new URLSearchParams(
    listOf(fields).map((field) => listOf(field).map(String) as [string, string]),
  );
  const choices: ImportChoices = form.has('text') ? { text: form.getAll('text') } : {};
  for (const name of ['encoding', 'header', 'decimal', 'dates']) {
    const value = form.get(name)?.trim();
    if (value) Object.assign(choices, { [name]: name === 'header' ? headerFrom(value) : value });
  }
  return choices;
}

/** Shows what an import would give, and lets the user change it. Gives the choices, unless the tab is closed. */
export function previewImport(source: string, destination: string): Promise<ImportChoices | undefined> {
  const name = path.basename(source);
  const title = vscode.l10n.t('Import {0} into {1}', name, destination);
  const panel = vscode.window.createWebviewPanel(
    'toolcrib.importPreview',
    vscode.l10n.t('Import {0}', name),
    vscode.ViewColumn.Active,
    { enableScripts: true, localResourceRoots: [] },
  );
  let reading = new AbortController();
  let shown: ImportChoices | undefined;

  async function show(choices: ImportChoices, focus: string): Promise<void> {
    reading.abort();
    const { signal } = (reading = new AbortController());
    const result: ImportPage['result'] = await withProgress(
      vscode.l10n.t('Reading {0}', name),
      async (observer) => {
        const options = { ...choices, signal: AbortSignal.any([signal, observer.signal ?? signal]) };
        return withTableReader(new TableReader(source, options, true), (reader) => reader.summary());
      },
    ).then(
      (table) => ({ table }),
      (thrown: unknown) => ({ error: ToolcribError.from(thrown).toJSON() }),
    );
    if (signal.aborted) return;
    shown = 'table' in result ? choices : undefined;
    panel.webview.html = importPage({ title, choices, result, focus });
  }

  return new Promise((resolve, reject) => {
    panel.onDidDispose(() => {
      reading.abort();
      resolve(undefined);
    });
    panel.webview.onDidReceiveMessage((message: unknown) => {
      const { accept, focus, fields } = fieldsOf(message);
      const choices = choicesIn(fields);
      // Only what the user has seen is imported.
      if (!accept || !isDeepStrictEqual(choices, shown))
        return void show(choices, String(focus)).catch(reject);
      resolve(choices);
      panel.dispose();
    });
    show({ dates: 'auto' }, 'accept').catch(reject);
  });
}
