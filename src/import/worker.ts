// The thread behind a TableReader. It posts the summary, then the batches, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { ToolcribError } from '../base/errors';
import { MIB } from '../base/limits';
import { packedSizeOf, packRows } from '../protocol/packed-rows';
import { readTable } from './read';
import type { ImportedValue } from './table';
import { PREVIEW_ROWS, type ReaderMessage, type ReaderTask } from './table-reader';

const BATCH_BYTES = 2 * MIB;

const post = (message: ReaderMessage) => parentPort!.postMessage(message);

function postBatches(rows: ImportedValue[][]): void {
  for (let start = 0, end = 0; start < rows.length; start = end) {
    let size = 0;
    while (end < rows.length && size < BATCH_BYTES) size += packedSizeOf(rows[end++]!);
    post({ batch: { rowCount: end - start, bytes: packRows(rows.slice(start, end), size) } });
  }
}

async function main({ file, choices, isPreview }: ReaderTask): Promise<void> {
  const { rows, skipped, ...table } = await readTable(file, choices);
  const firstRows = rows.slice(0, PREVIEW_ROWS);
  post({ summary: { ...table, rowCount: rows.length, firstRows, skipped: isPreview ? skipped : [] } });
  if (!isPreview) postBatches(rows);
}

main(workerData as ReaderTask).catch((thrown: unknown) =>
  post({ error: ToolcribError.from(thrown).toJSON() }),
);
