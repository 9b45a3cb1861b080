import { pack, unpack, type EidosHostApi, type EidosMethod } from '../../protocol/eidos';
import { cancelled } from '../../base/errors';
import { listOf } from '../../base/json';
import type { UntrustedHandlers } from '../../protocol/rpc';
import { Activity } from '../../sandbox/activity';
import type { ActionOptions } from '../connection';
import type { Database } from '../database';
import { textOf } from '../replies';
import { misuse } from './clauses';
import { METHODS } from './methods';
import { Rows } from './rows';
import { Table, type Execute } from './table';

// How long a statement may go on after its action has failed, before the SQL guest is ended for it.
const GRACE_MS = 1000;
const LONGEST_NOTICE = 1000;

/** Serves the `eidos` calls of one invocation, in the order in which they were made. */
export class EidosCalls {
  private readonly tables = new Map<string, Rows>();
  private readonly kill = new AbortController();
  /** What UDFs report, where a trigger or an index calls one. */
  readonly activity: Activity;
  private queue: Promise<unknown> = Promise.resolve();
  private isOpen = true;

  readonly handlers: UntrustedHandlers<EidosHostApi> = {
    eidos: ({ table, method, args }) => {
      const answer = this.queue.then(() => this.serve(textOf(table), textOf(method), listOf(unpack(args))));
      this.queue = answer.catch(() => undefined);
      return answer;
    },
    notify: ({ message }) => {
      const text = this.activity.masker.mask(textOf(message)).slice(0, LONGEST_NOTICE);
      if (this.options.onNotify) this.options.onNotify(text);
      else this.activity.log('info', text);
    },
  };

  constructor(
    private readonly database: Database,
    private readonly options: ActionOptions,
  ) {
    this.activity = new Activity({ onLog: options.onLog, signal: this.kill.signal });
  }

  readonly execute: Execute = async (sql, parameters = []) => {
    if (!this.isOpen) throw cancelled();
    return this.database.execute(sql, [parameters], this.activity);
  };

  /** So that the name of the selected table means that table, even where a temp table hides it. */
  remember(rows: Rows): void {
    this.tables.set(rows.table.name, rows);
  }

  /** Waits for the calls that the action did not await. */
  async finish(signal?: AbortSignal): Promise<void> {
    const stop = () => this.kill.abort();
    signal?.addEventListener('abort', stop);
    await this.queue;
    signal?.removeEventListener('abort', stop);
  }

  /** Refuses the calls that are waiting, and sees the running one to its end. */
  async close(): Promise<void> {
    this.isOpen = false;
    const timer = setTimeout(() => this.kill.abort(), GRACE_MS);
    await this.queue;
    clearTimeout(timer);
  }

  private async serve(name: string, method: string, args: unknown[]): Promise<unknown> {
    if (!Object.hasOwn(METHODS, method)) throw misuse(`A table has no method ${method}.`);
    const rows = this.tables.get(name) ?? new Rows(await Table.find(this.execute, name), this.execute);
    this.tables.set(name, rows);
    return pack(await METHODS[method as EidosMethod](rows, ...args));
  }
}
