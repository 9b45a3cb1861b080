import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError, tryOr } from '../base/errors';
import { roundedNumbersIn } from '../base/exact-numbers';
import { hashOf } from '../base/hash';
import { counted } from '../base/words';
import type { Resolved } from '../catalog/catalog';
import { kindOf } from '../kinds';
import { Masker } from '../model/masker';
import type { Observer } from '../model/outcome';
import { scriptId } from '../model/script';
import { toSqlValue, toWire, type WireValue } from '../protocol/sql-values';
import type { SqlEngine } from './sql-engine';
import type { Activity } from '../sandbox/activity';
import { ToolAnswers } from './tool-answers';

const PROGRESS_MS = 100;
const REMEMBERED_STATEMENTS = 8;

/** One attempt at a statement. */
interface Attempt {
  answers: ToolAnswers;
  /** The tools that the cell's text names. With null among them, it may call any. */
  named: ReadonlySet<string | null>;
  /** How often each call was made. A second call like the first is a call of its own. */
  counts: Map<string, number>;
  /** By name: the tool, and a hash of its code, since answers of other code are of no use. */
  tools: Map<string, { resolved: Resolved; code: string }>;
  made: number;
  reused: number;
  reportedAt: number;
}

function parametersIn(text: string | null): unknown {
  const hint = "Build them with json_object('name', value, …).";
  let value: unknown;
  try {
    value = JSON.parse(text ?? '{}');
  } catch {
    throw new ToolcribError('INVALID_PARAMS', 'The parameters are not JSON.', { hint });
  }
  const [lost] = roundedNumbersIn(text ?? '');
  if (!lost) return value;
  throw new ToolcribError('INVALID_PARAMS', `The number ${lost.literal} would become ${lost.rounded}.`, {
    hint: 'Cast it to text, and have the tool take text.',
  });
}

/** The host's half of `tool()`, for one connection. */
export class ToolCalls {
  /** Why the last call failed. */
  failure: ToolcribError | undefined;
  private attempt: Attempt | undefined;
  /** Those of the latest statements that have not succeeded, by their SQL. */
  private readonly unfinished = new Map<string, ToolAnswers>();
  private finished: ToolAnswers[] = [];
  private running: { controller: AbortController; ended: Promise<unknown> } | undefined;

  constructor(
    private readonly engine: SqlEngine,
    private readonly file: string | undefined,
  ) {}

  begin(sql: string, repeat: number, named: (string | null)[]): void {
    const { root, store } = this.engine;
    const key = `${repeat} ${sql}`;
    const folder = path.join(store.cacheFolder, 'sql-answers');
    const answers = this.unfinished.get(key) ?? new ToolAnswers(folder, [root, this.file, key]);
    this.unfinished.delete(key);
    this.unfinished.set(key, answers);
    if (this.unfinished.size > REMEMBERED_STATEMENTS)
      this.unfinished.delete(this.unfinished.keys().next().value!);
    this.attempt = {
      answers,
      named: new Set(named),
      counts: new Map(),
      tools: new Map(),
      made: 0,
      reused: 0,
      reportedAt: -Infinity,
    };
  }

  async call(name: string, params: string | null, activity: Activity): Promise<WireValue> {
    const { attempt } = this;
    if (!attempt || this.running) throw new ToolcribError('SQL_ERROR', 'No statement is waiting for a tool.');
    const controller = new AbortController();
    const answer = this.answer(attempt, name, params, activity, controller.signal);
    this.running = { controller, ended: answer.catch(() => undefined) };
    try {
      return await answer;
    } catch (thrown) {
      const { code, message, details } = ToolcribError.from(thrown);
      const place = `tool('${name}'), call ${attempt.made + attempt.reused + 1}`;
      throw (this.failure = new ToolcribError(code, `${place}: ${message}`, details));
    } finally {
      this.running = undefined;
    }
  }

  end(activity: Activity): void {
    const { answers, reused = 0 } = this.attempt ?? {};
    if (answers) this.finished.push(answers);
    if (reused > 0)
      activity.log('info', `Reused ${counted(reused, 'answer')} from an earlier try of this statement.`);
    this.attempt = undefined;
  }

  /** Cancels the call that a statement was waiting for when it was stopped. */
  async stop(): Promise<void> {
    this.attempt = undefined;
    this.running?.controller.abort();
    await this.running?.ended;
  }

  /** Until it is saved, a statement that has finished may still be undone, and so be run again. */
  settle(isSaved: boolean): void {
    for (const answers of isSaved ? this.finished : []) {
      answers.forget();
      for (const [key, kept] of this.unfinished) if (kept === answers) this.unfinished.delete(key);
    }
    this.finished = [];
  }

  private async answer(
    attempt: Attempt,
    name: string,
    params: string | null,
    activity: Activity,
    signal: AbortSignal,
  ) {
    if (!attempt.named.has(name) && !attempt.named.has(null)) {
      throw new ToolcribError('SQL_ERROR', 'The cell does not name this tool, so it was not run.', {
        hint: 'A UDF, validator or field type asked for it. Look at their code and their packages.',
      });
    }
    const onLog: Observer['onLog'] = ({ level, message }) => activity.log(level, `[${name}] ${message}`);
    const tool = attempt.tools.get(name) ?? (await this.find(name, { ...activity.observer, signal, onLog }));
    attempt.tools.set(name, tool);
    const alike = hashOf(JSON.stringify([tool.code, params]));
    const count = (attempt.counts.get(alike) ?? 0) + 1;
    attempt.counts.set(alike, count);
    const known = attempt.answers.get(`${alike} ${count}`);
    if (known !== undefined) {
      attempt.reused++;
      return known;
    }

    if (performance.now() - attempt.reportedAt > PROGRESS_MS) {
      attempt.reportedAt = performance.now();
      const step = attempt.made + attempt.reused + 1;
      activity.observer.onProgress?.({ step, message: `${name}: call ${step}` });
    }
    const masker = new Masker();
    const outcome = await this.engine.runner.run(tool.resolved, parametersIn(params), {
      signal,
      onLog,
      masker,
      skipsQueue: true,
    });
    for (const denial of outcome.denied ?? []) activity.deny(denial, true);
    if (!outcome.ok) throw ToolcribError.fromInfo(outcome.error);
    const value = toWire(toSqlValue(outcome.value));
    attempt.answers.set(`${alike} ${count}`, value, masker.mask(String(value)) !== String(value));
    attempt.made++;
    return value;
  }

  private async find(name: string, observer: Observer): Promise<{ resolved: Resolved; code: string }> {
    const { engine } = this;
    // By name only: the text may come from a row, and a path would let it run any file on the disk.
    const resolved = await engine.findScript(
      name.startsWith('@tool://') ? name : `@tool://${name}`,
      observer,
    );
    const { forAgents, noun } = kindOf(resolved.script);
    if (!forAgents) throw new ToolcribError('NOT_FOUND', `${resolved.script.name} is ${noun}, not a tool.`);
    const { graph } = await engine.runner.load(resolved, observer);
    const texts = graph.readable.map((file) => tryOr(() => fs.readFileSync(file, 'latin1'), ''));
    return { resolved, code: hashOf(JSON.stringify([scriptId(resolved.script), texts])) };
  }
}
