import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { maskerFor } from '../access/masking';
import { declaredAmong } from '../access/variables';
import { ToolcribError } from '../base/errors';
import { NO_GRANTS, uniteGrants } from '../model/grants';
import { failure, type Outcome } from '../model/outcome';
import type { RunOptions } from '../model/run-options';
import type { CallOptions } from '../run/call';
import { scriptId, type Script } from '../model/script';
import { isRecord } from '../base/json';
import { isSecretVariable } from '../model/variables';
import type { Case, CaseParts, PlacedCase } from './case';
import { scriptOf, type CaseFile } from './discovery';
import { editCases, readCases, type CaseEdit } from './file';
import { inFreshScope } from './fresh-scope';
import { expand, type PlaceholderFolders } from './placeholders';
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
  /** Give the script what its own `permissions` ask for. */
  allowDeclared?: boolean;
  onStart?: (name: string) => void;
  onResult?: (result: CaseResult) => void;
}

interface Rewrite {
  old: PlacedCase;
  fields: Pick<Case, 'expect' | 'ignore'>;
}

/** A case may set no secret, except those that version 1 of the format let it set, such as PASSPHRASE. Those are masked. */
function isRefused(name: string, script: Script): boolean {
  const properties = script.environmentSchema?.properties;
  const { writeOnly, format } = isRecord(properties) && isRecord(properties[name]) ? properties[name] : {};
  const wasRefused = /KEY|TOKEN|SECRET|PASSWORD/i.test(name) || writeOnly === true || format === 'password';
  return wasRefused && isSecretVariable(name, script);
}

async function callOptionsFor(
  parts: CaseParts,
  script: Script,
  options: CaseRunOptions,
): Promise<CallOptions> {
  const { only, update, onStart, onResult, allowDeclared, env, ...call } = options;
  const allowing = ({ permissions = {} }: Script) =>
    allowDeclared ? uniteGrants(uniteGrants(NO_GRANTS, call.allow ?? {}), permissions) : call.allow;
  if (script.computed.length > 0) {
    const { runner } = await parts.engine();
    const resolved = await parts.catalog.resolve(scriptId(script));
    ({ script } = await runner.load(resolved, { ...call, allow: allowing(script) }));
  }
  return { ...call, allow: allowing(script), env: declaredAmong(script, env) };
}

async function runCase(
  parts: CaseParts,
  script: Script,
  item: Case,
  call: CallOptions,
  places: PlaceholderFolders,
) {
  const known = parts.known(script);
  const secret = Object.keys(item.env ?? {}).find((name) => isRefused(name, known));
  if (secret) {
    const hint = `Remove it there, and give it with --env ${secret} or \`toolcrib env set\`. If it is no secret, give it \`writeOnly: false\`.`;
    return failure(
      new ToolcribError('INVALID_DATA', `${secret} is secret, so a case may not set it.`, { hint }),
    );
  }
  const env = { ...call.env, ...item.env };
  const dryRun = call.dryRun || item.dryRun;
  return parts.run(scriptId(script), expand(item.params, places), { ...call, env, dryRun });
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
  try {
    const script = scriptOf(caseFile);
    const all = readCases(file);
    const isWanted = ({ name }: Case) => options.only?.includes(name) ?? true;
    const cases = all.slice(0, all.findLastIndex(isWanted) + 1);
    if (cases.length === 0) return results;
    const call = await callOptionsFor(parts, script, options);
    // Shared, as a later case can read what an earlier one stored.
    const masker = await maskerFor(parts, script, { env: call.env });
    const rewrites: (Rewrite & { result: CaseResult })[] = [];

    await inFreshScope(parts, async (scope, places) => {
      for (const item of cases) {
        if (isWanted(item)) options.onStart?.(item.name);
        const outcome = await runCase(parts, script, item, { ...call, scope, masker }, places);
        if (wasCancelled(outcome) && options.signal?.aborted) return;
        if (!isWanted(item)) continue;
        const about = { file, name: item.name, line: item.line, durationMs: outcome.durationMs };
        const verdict = judge(item, outcome, { places, masker });
        const fields = options.update && !verdict.ok && recorded(item, outcome, { places, masker });
        if (fields)
          rewrites.push({ old: item, fields, result: { ...about, ok: true, message: '', updated: true } });
        else report({ ...about, ...verdict });
      }
    });
    if (rewrites.length > 0) await editCases(parts.store, file, (now) => editsFor(rewrites, now));
    for (const { result } of rewrites) report(result);
  } catch (thrown) {
    const error = ToolcribError.from(thrown).toJSON();
    const line = error.location?.file === file ? error.location.line : 1;
    if (!options.signal?.aborted)
      report({ file, name: path.basename(file), line, durationMs: 0, ...errorVerdict(error) });
  }
  return results.sort((a, b) => a.line - b.line);
}
