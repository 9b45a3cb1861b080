import * as vscode from 'vscode';
import { decodeNotebook, encodeNotebook } from '../../../sql/notebook-bytes';
import type { CellLayout, EditedCell, NotebookLayout } from '../../../sql/notebook-text';
import { CELL_LANGUAGE } from './ids';

const { Code, Markup } = vscode.NotebookCellKind;

const cellKindOf = (kind: vscode.NotebookCellKind) => (kind === Markup ? 'markdown' : 'sql');

export function textCellOf({ kind, document }: vscode.NotebookCell): EditedCell {
  return { kind: cellKindOf(kind), text: document.getText() };
}

/** The layout, which keeps the file's own bytes for whatever is not edited, travels as metadata. */
export async function readNotebook(bytes: Uint8Array): Promise<vscode.NotebookData> {
  const { cells, layout } = await decodeNotebook(bytes);
  return {
    metadata: { layout },
    cells: cells.map(({ kind, text, layout }) => ({
      kind: kind === 'markdown' ? Markup : Code,
      languageId: kind === 'markdown' ? 'markdown' : CELL_LANGUAGE,
      value: text,
      metadata: { layout },
    })),
  };
}

/** What saving an open notebook would write. */
export function bytesOf(notebook: vscode.NotebookDocument): Promise<Uint8Array> {
  const cells = notebook.getCells().map(({ kind, document, metadata }) => ({
    kind,
    value: document.getText(),
    languageId: document.languageId,
    metadata,
  }));
  return writeNotebook({ cells, metadata: notebook.metadata });
}

export async function writeNotebook({ cells, metadata }: vscode.NotebookData): Promise<Uint8Array> {
  return encodeNotebook({
    layout: metadata?.layout as NotebookLayout | undefined,
    cells: cells.map((cell) => ({
      kind: cellKindOf(cell.kind),
      text: cell.value,
      layout: cell.metadata?.layout as CellLayout | undefined,
    })),
  });
}
