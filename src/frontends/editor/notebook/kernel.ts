import type * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Message } from '../../../protocol/rpc';
import type { Services } from '../services/services';
import { ErrorMarks } from './error-marks';
import { OpenNotebooks } from './open-notebooks';
import { errorOutput, textOutput } from './outputs';
import { runCell } from './run-cell';

/** Runs the cells of every SQL notebook, each notebook's in order, and serves their grids. */
export class Kernel {
  readonly notebooks: OpenNotebooks;
  private readonly queues = new WeakMap<vscode.NotebookDocument, { last: Promise<unknown>; runs: number }>();
  private readonly marks: ErrorMarks;

  constructor(
    private readonly services: Services,
    private readonly controller: vscode.NotebookController,
    private readonly messaging: vscode.NotebookRendererMessaging,
  ) {
    this.marks = new ErrorMarks(services);
    this.notebooks = services.own(
      new OpenNotebooks(services, (message) => void messaging.postMessage(message)),
    );
  }

  answer(editor: vscode.NotebookEditor, request: Message): void {
    const { grids } = this.notebooks.get(editor.notebook);
    grids.receive(request, (reply) => void this.messaging.postMessage(reply, editor));
  }

  /** A cell that fails or is cancelled stops those that were started with it. */
  async execute(cells: vscode.NotebookCell[], notebook: vscode.NotebookDocument): Promise<void> {
    const queue = this.queues.get(notebook) ?? { last: Promise.resolve(), runs: 0 };
    this.queues.set(notebook, queue);
    const executions = cells.map((cell) => this.controller.createNotebookCellExecution(cell));
    const batch = queue.last.then(async () => {
      let shouldRun = true;
      for (const execution of executions) {
        shouldRun &&= !execution.token.isCancellationRequested && !notebook.isClosed;
        if (shouldRun && execution.cell.index >= 0) shouldRun = await this.run(execution, ++queue.runs);
        else execution.end(undefined);
      }
    });
    await (queue.last = batch.catch((thrown) => this.services.errors.record(thrown)));
  }

  private async run(execution: vscode.NotebookCellExecution, order: number): Promise<boolean> {
    const { cell } = execution;
    const { version } = cell.document;
    const open = this.notebooks.get(cell.notebook);
    const controller = new AbortController();
    const cancellation = execution.token.onCancellationRequested(() => controller.abort());
    const show = (outputs: vscode.NotebookCellOutput[]) =>
      execution.replaceOutput(outputs).then(undefined, (thrown) => this.services.errors.record(thrown));
    const notes: string[] = [];
    open.running = { cell, notes };
    execution.executionOrder = order;
    execution.start(Date.now());
    this.marks.clear(cell.document);
    open.setGrids(cell, []);
    void show([]);
    let succeeded = false;
    try {
      const onProgress = (message: string) => void show(textOutput([message]));
      const { outcome, outputs } = await runCell(this.services, open, cell, controller.signal, onProgress);
      if (cell.document.version === version) this.marks.mark(cell.document, outcome);
      await show([...textOutput(notes), ...outputs]);
      succeeded = outcome.ok;
    } catch (thrown) {
      await show([...textOutput(notes), errorOutput(ToolcribError.from(thrown).toJSON(), [])]);
    }
    cancellation.dispose();
    open.running = undefined;
    execution.end(controller.signal.aborted && !succeeded ? undefined : succeeded, Date.now());
    return succeeded;
  }
}
