import { ToolcribError, type ErrorCode, type ErrorInfo } from '../base/errors';
import { fieldsOf, listOf } from '../base/json';
import { LIMITS } from '../base/limits';
import { counted } from '../base/words';
import type { Resolved } from '../catalog/catalog';
import type { Outcome } from '../model/outcome';
import { definitionOf } from '../model/script';
import { OPERATIONS } from '../model/sql';
import { pack } from '../protocol/eidos';
import { fromWire } from '../protocol/sql-values';
import type { CallOptions } from '../run/call';
import type { Engine } from '../run/engine';
import type { Activity } from '../sandbox/activity';
import { EidosCalls } from './actions/eidos-calls';
import type { Database } from './database';
import { locatedIn } from './error-line';
import { countOf, textOf } from './replies';

/** How many changes the handlers' own writes may add: these, and so many for each of the user's. */
const CHAINED = { least: 1000, each: 10 };
const LISTED_FAILURES = 10;
const PROGRESS_MS = 100;
/** After one of these a handler would fail in the same way, and as slowly, for every other row. */
const LASTING: readonly ErrorCode[] = [
  'TIMEOUT',
  'OUT_OF_MEMORY',
  'INVALID_SCRIPT',
  'INSTALL_FAILED',
  'MISSING_ENV_VAR',
];

/** Runs a handler once, and waits for the `eidos` calls that it made. */
export async function runHandler(
  { runner }: Engine,
  resolved: Resolved,
  calls: EidosCalls,
  input: unknown,
  options: CallOptions,
): Promise<Outcome> {
  const outcome = await runner.run(resolved, input, {
    ...options,
    masker: calls.activity.masker,
    handlers: calls.handlers,
    skipsQueue: true,
  });
  if (outcome.ok) await calls.finish(options.signal);
  return outcome;
}

function readChange(sent: unknown) {
  const { table, op: stated, handlers, columns, values } = fieldsOf(sent);
  const op = OPERATIONS.find((known) => known === stated) ?? 'update';
  const names = listOf(columns).map(textOf);
  const rowAt = (offset: number) =>
    Object.fromEntries(names.map((name, at) => [name, fromWire(listOf(values)[offset + at])]));
  const [row, old] = [
    op === 'delete' ? null : rowAt(0),
    op === 'insert' ? null : rowAt(op === 'update' ? names.length : 0),
  ];
  return { handlers: listOf(handlers).map(textOf), event: { op, table: textOf(table), row, old } };
}

/** Tells event handlers of what one operation has committed, and of what they then commit themselves. */
export class Delivery {
  private readonly failures: ErrorInfo[] = [];
  private unlisted = 0;
  private readonly skipped = new Map<Resolved, number>();
  private readonly calls = new Map<Resolved, EidosCalls>();
  private reportedAt = performance.now();

  constructor(
    private readonly engine: Engine,
    private readonly database: Database,
    private readonly activity: Activity,
    /** For a handler that has no limit of its own. */
    private readonly timeoutMs: number | undefined,
  ) {}

  /** Never rejects: the user's change is saved by now. @returns what went wrong */
  async run(): Promise<ErrorInfo[]> {
    const { database, failures } = this;
    const ends: ErrorInfo[] = [];
    try {
      await this.deliverAll();
    } catch (thrown) {
      const { code, message, details } = ToolcribError.from(thrown);
      ends.push(
        new ToolcribError(
          code,
          `The change is saved, but its event handlers did not finish. ${message}`,
          details,
        ).toJSON(),
      );
    }
    if (database.isRunning) await database.guest.call('finishChanges', {}).catch(() => undefined);
    database.mayHaveChanges = false;
    const note = (message: string) => ends.push(new ToolcribError('TOOL_FAILED', message).toJSON());
    if (this.unlisted > 0) note(`Event handlers failed ${counted(this.unlisted, 'more time')}.`);
    for (const [{ script }, count] of this.skipped)
      if (count > 0) note(`After that, ${script.name} was not called for ${counted(count, 'more change')}.`);
    return [...failures, ...ends];
  }

  private async deliverAll(): Promise<void> {
    const { database } = this;
    let allowed = Infinity;
    for (let depth = 1; ; depth++) {
      const count = countOf(await database.guest.call('takeChanges', {}));
      if (count === 0) return;
      allowed = depth === 1 ? CHAINED.least + CHAINED.each * count : allowed - count;
      if (depth > LIMITS.callDepth || allowed < 0) throw await this.runaway();
      await database.reserve();
      try {
        await this.deliver(count);
      } finally {
        for (const calls of this.calls.values()) await calls.close();
        this.calls.clear();
        if (database.isRunning) await database.save();
      }
    }
  }

  private async runaway(): Promise<ToolcribError> {
    const [first] = listOf(await this.database.guest.call('changes', { offset: 0 }));
    const { handlers, event } = readChange(first);
    const script = this.database.scripts.handlerOf(handlers[0] ?? '')?.script;
    return new ToolcribError(
      'TOO_LARGE',
      `They keep setting each other off, through ${event.table}, and were stopped.`,
      {
        hint: 'Have a handler return early when the row already is as it would make it.',
        location: script && definitionOf(script),
      },
    );
  }

  private async deliver(total: number): Promise<void> {
    const { database, activity } = this;
    for (let step = 0; step < total;) {
      const page = listOf(await database.guest.call('changes', { offset: step }));
      if (page.length === 0) return;
      for (const { handlers, event } of page.map(readChange)) {
        if (performance.now() - this.reportedAt > PROGRESS_MS) {
          this.reportedAt = performance.now();
          activity.observer.onProgress?.({ step, total, message: `Event handlers of ${event.table}` });
        }
        for (const resolved of handlers.flatMap((key) => database.scripts.handlerOf(key) ?? []))
          await this.call(resolved, event);
        step++;
      }
    }
  }

  private async call(resolved: Resolved, event: ReturnType<typeof readChange>['event']): Promise<void> {
    const { engine, database, activity, skipped } = this;
    const { signal } = activity.observer;
    const { script } = resolved;
    signal?.throwIfAborted();
    if (skipped.has(resolved)) return void skipped.set(resolved, skipped.get(resolved)! + 1);
    const options: CallOptions = {
      signal,
      timeoutMs: engine.store.grants.get(script.file).timeoutMs ?? this.timeoutMs,
      onLog: ({ level, message }) => activity.log(level, `[${script.name}] ${message}`),
    };
    const calls = this.calls.get(resolved) ?? new EidosCalls(database, options);
    this.calls.set(resolved, calls);
    const outcome = await runHandler(engine, resolved, calls, pack(event), options);
    for (const denial of outcome.denied ?? []) activity.deny(denial, true);
    if (outcome.ok) return;
    await calls.close();
    this.calls.delete(resolved);
    signal?.throwIfAborted();
    const { error } = outcome;
    if (script.error || LASTING.includes(error.code)) skipped.set(resolved, 0);
    const message = `${script.name} failed after the ${event.op} in ${event.table}, which stands: ${error.message}`;
    if (this.failures.length >= LISTED_FAILURES) this.unlisted++;
    else this.failures.push(locatedIn(script, { ...error, message }));
  }
}
