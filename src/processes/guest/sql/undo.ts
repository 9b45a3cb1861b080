import { ToolcribError } from '../../../base/errors';
import { Handle, type SqliteWasm } from './handle';
import type { MainDatabase } from './main-database';
import type { PagedFile } from './paged-file';

/** Takes back one transaction, with all that its triggers did, from copies made before it. */
export class Undo {
  private before: { main: PagedFile; temp: Handle } | undefined;
  private stateAfter: string | undefined;
  /** What is written now, by event handlers, is part of the change. */
  private isOpen = false;

  constructor(
    private readonly wasm: SqliteWasm,
    private readonly database: MainDatabase,
  ) {}

  /** Forgets the copies once anything else has changed the data. */
  get isPossible(): boolean {
    if (!this.isOpen && this.stateAfter !== this.state) this.forget();
    return this.before !== undefined;
  }

  begin(): void {
    this.forget();
    this.before = { main: this.database.snapshot(), temp: new Handle(this.wasm, 'before-temp') };
    this.before.temp.copyFrom(this.database.main, 'temp');
    this.database.main.query('begin');
  }

  commit(): void {
    this.database.main.query('commit');
    this.isOpen = true;
  }

  end(): void {
    if (this.isOpen) this.stateAfter = this.state;
    this.isOpen = false;
  }

  undo(): void {
    if (!this.isPossible) {
      throw new ToolcribError('NOT_FOUND', 'There is no action to undo.', {
        hint: 'An action can be undone until the data changes again.',
      });
    }
    if (this.database.main.inTransaction) {
      throw new ToolcribError('SQL_ERROR', 'Nothing can be undone while a transaction is open.', {
        hint: 'Run `rollback` first.',
      });
    }
    this.database.main.copyFrom(this.before!.temp, 'main', 'temp');
    this.database.restore(this.before!.main);
    this.forget();
  }

  forget(): void {
    this.before?.temp.close();
    this.before = undefined;
    this.stateAfter = undefined;
    this.isOpen = false;
  }

  private get state(): string {
    return this.before ? this.database.revision : '';
  }
}
