import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { cancelled, messageOf, systemCodeOf, ToolcribError, type ErrorInfo } from '../base/errors';
import { shippedFile } from '../shipped';
import { checkChoices, type ImportChoices } from './choices';
import type { ImportedTable, ImportedValue } from './table';

export const PREVIEW_ROWS = 10;

export interface TableSummary extends Omit<ImportedTable, 'rows'> {
  rowCount: number;
  firstRows: ImportedValue[][];
}

/** Some rows, packed for the guest, so that this thread only passes them on. */
export interface Batch {
  rowCount: number;
  bytes: Uint8Array;
}

export interface ReaderTask {
  file: string;
  choices: ImportChoices;
  /** A preview lists the skipped rows, and has no batches. */
  isPreview: boolean;
}

export type ReaderMessage = { summary?: TableSummary; batch?: Batch; error?: ErrorInfo };

/** Reads a data file on a thread of its own, so that the editor stays responsive. It begins at once; close it. */
export class TableReader {
  private readonly worker: Worker;
  private readonly messages: AsyncIterator<[ReaderMessage]>;

  /** Throws INVALID_PARAMS or CANCELLED. Its methods throw as `readTable` does. */
  constructor(
    readonly file: string,
    options: ImportChoices & { signal?: AbortSignal },
    isPreview = false,
  ) {
    const { encoding, header, decimal, text, textIsShared, dates, signal } = options;
    const choices = { encoding, header, decimal, text, textIsShared, dates };
    checkChoices(choices);
    if (signal?.aborted) throw cancelled();
    this.worker = new Worker(shippedFile('import-worker.js'), {
      workerData: { file, choices, isPreview } satisfies ReaderTask,
      execArgv: [],
      // Nearly all that it allocates is kept, and a small nursery would copy it again and again.
      resourceLimits: { maxYoungGenerationSizeMb: 192 },
    });
    // `messages` reports an error, unless it was aborted first.
    this.worker.on('error', () => undefined);
    this.messages = on(this.worker, 'message', { signal }) as AsyncIterator<[ReaderMessage]>;
  }

  /** Ask for it first. */
  async summary(): Promise<TableSummary> {
    return (await this.next()).summary!;
  }

  /** Ask until all the summary's rows have come. */
  async batch(): Promise<Batch> {
    return (await this.next()).batch!;
  }

  async close(): Promise<void> {
    await this.worker.terminate();
    await this.messages.return?.();
  }

  private async next(): Promise<ReaderMessage> {
    const next = await this.messages.next().catch((thrown: unknown) => {
      if (systemCodeOf(thrown) === 'ABORT_ERR') throw cancelled();
      const code = systemCodeOf(thrown) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'OUT_OF_MEMORY' : 'CRASHED';
      throw new ToolcribError(code, `Cannot read ${this.file}: ${messageOf(thrown)}`, {
        hint: 'Split the file, or load it into a database with sqlite3 and open that.',
      });
    });
    if (next.done) throw cancelled();
    const [message] = next.value;
    if (message.error) throw ToolcribError.fromInfo(message.error);
    return message;
  }
}

export async function withTableReader<T>(
  reader: TableReader,
  use: (reader: TableReader) => Promise<T>,
): Promise<T> {
  try {
    return await use(reader);
  } finally {
    await reader.close();
  }
}
