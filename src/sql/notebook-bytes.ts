import { decodeText, encodeText } from '../base/text';
import { wholeText } from '../import/file-text';
import { DataFault } from '../import/table';
import { parseNotebook, serializeNotebook, type EditedNotebook, type Notebook } from './notebook-text';

/** A notebook from its file's bytes, in any encoding that an import knows. Throws INVALID_DATA. */
export async function decodeNotebook(bytes: Uint8Array): Promise<Notebook> {
  try {
    const { text, encoding } = wholeText(Buffer.from(bytes));
    const { cells, layout } = parseNotebook(text);
    return { cells, layout: { ...layout, encoding } };
  } catch (thrown) {
    if (!(thrown instanceof DataFault)) throw thrown;
    throw new DataFault(thrown.message, 'Save the notebook as UTF-8 text.', thrown.line).about(
      'The notebook',
    );
  }
}

/** The bytes to save, in the encoding that was read, or in UTF-8 once that one can't hold the text. */
export async function encodeNotebook(notebook: EditedNotebook): Promise<Uint8Array> {
  const text = serializeNotebook(notebook);
  const encoding = notebook.layout?.encoding ?? 'UTF-8';
  const bytes = encodeText(text, encoding);
  return encoding === 'UTF-8' || decodeText(bytes, { encoding }).text === text ? bytes : Buffer.from(text);
}
