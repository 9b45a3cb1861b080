import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { maskerFor } from '../access/masking';
import { declaredAmong } from '../access/variables';
import { ToolcribError } from '../base/errors';
import { NO_GRANTS, uniteGrants } from '../model/grants';
import type { Outcome } from '../model/outcome';
import type { RunOptions } from '../model/run-options';
import type { CallOptions } from '../run/call';
import { scriptId, type Script } from '../model/script';
import { kindOf } from '../kinds';
import type { Case, CaseParts, PlacedCase } from './case';
import { scriptOf, type CaseFile } from './discovery';
import { editCases, readCases, type CaseEdit } from './file';
import { inFreshScope } from './fresh-scope';
import { expand, type PlaceholderFolders } from './placeholders';
import { faultOf, Recordings, warnOfServers, type NetworkUse } from './recording/recordings';
import { runOnTables } from './tables';
import { errorVerdict, judge, recorded, type Verdict } from './verdict';

export interface CaseResult extends Verdict {
  file: string;
  /** The file's own name, where the whole file could not run. */
  name: string;
  line: number;
  durationMs: number;
  /** Its expectation was rewritten. */
  updated?: boolean;
}

export interface CaseRunOptions extends RunOptions {
  /** The cases to report. Those before them run too, as they may fill the storage. */
  only?: readonly string[];
  /** Rewrite the expectation of each case whose result has changed. */
  update?: boolean;
  /** Without it, a file that has a recording is replayed. */
  network?: NetworkUse;
  /** Give the script what its own `permissions` ask for. */
  allowDeclared?: boolean;
  onStart?: (name: string) => void;
  onResult?: (result: CaseResult) => void;
}

interface Rewrite {
  old: PlacedCase;
  fields: Pick<Case, 'expect' | 'ignore'>;
}

/** Loads a script with computed metadata in the case's scope, as its top level may already need a key or a host. */
async function callOptionsFor(
  parts: CaseParts,
  script: Script,
  options: CaseRunOptions,
  { scope, masker }: CallOptions,
): Promise<CallOptions> {
  const { only, update, network, onStart, onResult, allowDeclared, env, ...rest } = options;
  const call = { ...rest, scope, masker };
  const allowing = ({ permissions = {} }: Script) =>
    allowDeclared ? uniteGrants(uniteGrants(NO_GRANTS, call.allow ?? {}), permissions) : call.allow;
  if (script.computed.length > 0) {
    const { runner } = await parts.engine();
    const resolved = await parts.catalog.resolve(scriptId(script));
    ({ script } = await runner.load(resolved, { ...call, allow: allowing(script) }));
  }
  return { ...call, allow: allowing(script), env: declaredAmong(script, env) };
}

function runCase(
  parts: CaseParts,
  script: Script,
  item: Case,
  call: CallOptions,
  places: PlaceholderFolders,
): Promise<Outcome> {
  const options = { ...call, env: { ...call.env, ...item.env }, dryRun: call.dryRun || item.dryRun };
  if (kindOf(parts.known(script)).input !== 'rows' && !item.before)
    return parts.run(scriptId(script), expand(item.params, places), options);
  return runOnTables(
    parts,
    script,
    { ...item, before: expand(item.before, places) as Case['before'] },
    options,
  );
}

/** By name and content, as the file may have been edited while its cases ran. */
function editsFor(rewrites: readonly Rewrite[], cases: PlacedCase[]): CaseEdit[] {
  return rewrites.flatMap(({ old, fields }) => {
    const index = cases.findIndex((item) => isDeepStrictEqual({ ...item, line: old.line }, old));
    if (index < 0) {
      const message = `"${old.name}" was edited while it ran, so nothing was updated.`;
      throw new ToolcribError('INVALID_DATA', message, { hint: 'Run the update again.' });
    }
    return Object.entries(fields)
      .filter(([field, value]) => !isDeepStrictEqual(value, old[field as keyof Case]))
      .map(([field, value]) => ({ at: [index, field], value }));
  });
}

const wasCancelled = (outcome: Outcome) => !outcome.ok && outcome.error.code === 'CANCELLED';

/** Updated cases are reported last, and an update may move every line below it. */
function asInFile(results: CaseResult[], cases: PlacedCase[]): CaseResult[] {
  const positions = new Map(cases.map(({ name }, position) => [name, position]));
  const positionOf = ({ name }: CaseResult) => positions.get(name) ?? -1;
  return results
    .map((result) => ({ ...result, line: cases[positionOf(result)]?.line ?? result.line }))
    .sort((a, b) => positionOf(a) - positionOf(b));
}

/** Runs a file's cases in order. Never rejects: a file that cannot run gives one failed result. */
export async function runCaseFile(
  parts: CaseParts,
  caseFile: CaseFile,
  options: CaseRunOptions = {},
): Promise<CaseResult[]> {
  const { file } = caseFile;
  const results: CaseResult[] = [];
  const report = (result: CaseResult) => {
    results.push(result);
    options.onResult?.(result);
  };
  let all: PlacedCase[] = [];
  try {
    const script = scriptOf(caseFile);
    all = readCases(file);
    const isWanted = ({ name }: Case) => options.only?.includes(name) ?? true;
    const cases = all.slice(0, all.findLastIndex(isWanted) + 1);
    if (cases.length === 0) return results;
    // Shared, as a later case can read what an earlier one stored.
    const masker = await maskerFor(parts, script, { env: declaredAmong(parts.known(script), options.env) });
    const recordings = new Recordings(file, options.network, masker);
    const rewrites: (Rewrite & { result: CaseResult })[] = [];

    await inFreshScope(parts, async (fileScope, places) => {
      for (const item of cases) {
        if (isWanted(item)) options.onStart?.(item.name);
        const traffic = recordings.trafficFor(item);
        const call = await callOptionsFor(parts, script, options, {
          scope: { ...fileScope, traffic },
          masker,
        });
        const outcome = await runCase(parts, script, item, call, places);
        if (wasCancelled(outcome) && options.signal?.aborted) return;
        if (!isWanted(item)) continue;
        const about = { file, name: item.name, line: item.line, durationMs: outcome.durationMs };
        warnOfServers(traffic, `The case "${item.name}"`, options);
        const fault = faultOf(traffic);
        if (fault) {
          report({ ...about, ok: false, message: fault });
          continue;
        }
        const verdict = judge(item, outcome, { places, masker });
        const fields = options.update && !verdict.ok && recorded(item, outcome, { places, masker });
        const note = options.dryRun
          ? ''
          : recordings.offer(item.name, traffic, outcome, verdict.ok || !!fields);
        if (fields)
          rewrites.push({ old: item, fields, result: { ...about, ok: true, message: '', updated: true } });
        else report({ ...about, ...verdict, message: verdict.message + note });
      }
    });
    await recordings.save(parts.store, all);
    if (rewrites.length > 0) {
      await editCases(parts.store, file, (now) => editsFor(rewrites, now));
      all = readCases(file);
    }
    for (const { result } of rewrites) report(result);
  } catch (thrown) {
    const error = ToolcribError.from(thrown).toJSON();
    const line = error.location?.file === file ? error.location.line : 1;
    if (!options.signal?.aborted)
      report({ file, name: path.basename(file), line, durationMs: 0, ...errorVerdict(error) });
  }
  return asInFile(results, all);
}
