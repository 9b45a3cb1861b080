import { ToolcribError } from '../../../base/errors';
import { Handle, type SqliteWasm } from './handle';
import type { MainDatabase } from './main-database';

const SCHEMAS = ['main', 'temp'];

/** Takes back one transaction, with all that its triggers did, from copies made before it. */
export class Undo {
  private copies: Handle[] = [];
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
    return this.copies.length > 0;
  }

  begin(): void {
    this.forget();
    for (const schema of SCHEMAS) {
      this.copies.push(new Handle(this.wasm, `before-${schema}`));
      this.copies.at(-1)!.copyFrom(this.database.main, schema);
    }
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
    SCHEMAS.forEach((schema, at) => this.database.restore(this.copies[at]!, schema));
    this.forget();
  }

  forget(): void {
    for (const copy of this.copies.splice(0)) copy.close();
    this.stateAfter = undefined;
    this.isOpen = false;
  }

  private get state(): string {
    return this.copies.length === 0 ? '' : this.database.revision;
  }
}
