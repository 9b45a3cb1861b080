import path from 'node:path';
import { ToolcribError, type ErrorCode, type ErrorInfo } from '../base/errors';
import { kindOf } from '../kinds';
import type { Grants } from '../model/grants';
import { elapsedSince, type Denial, type Outcome, type OutcomeDetails } from '../model/outcome';
import type { Call } from './call';
import { databaseInReadOnlyFolder } from '../access/database-advice';
import { commandFor, grantable, grantCommand, grantsFor } from '../access/grant-advice';
import { maskOutcome } from '../access/masking';
import { isMasked } from '../model/masker';
import type { Program } from './program';
import type { Answer } from './script-child';
import { isSystemProbe } from '../access/system-probes';

// The failures that a denial can be the cause of.
const SCRIPT_FAILURES: readonly ErrorCode[] = ['TOOL_FAILED', 'INVALID_SCRIPT', 'INVALID_PARAMS', 'CRASHED'];
const MISSING_BUILD = /Cannot find module|\.node\b|bindings|native|binary|post-?install|install script/i;
const MISSING_VARIABLE = /environment variable|\bapi[ _-]?key\b|_API_KEY\b|\s\.env\b/i;

export interface OutcomeContext {
  root: string;
  home: string;
  /** How a command names the script. Finding out takes a look at every script. */
  target: () => string;
  program?: Program;
  grants?: Grants;
  /** Grant commands for the scripts that this one called. */
  calleeHints: string[];
}

function adviceOn(
  denied: Denial[],
  { options }: Call,
  { root, home, target, program, calleeHints }: OutcomeContext,
): string {
  const kind = program && kindOf(program.script);
  if (kind?.grantable === false)
    return `As ${kind.noun}, it can be granted nothing. Do this in a tool or an action.`;
  if (options.scope?.grants) return "Here a script has only the session's folder and network.";
  if (options.dryRun && denied.some(({ permission }) => permission !== 'read')) {
    return 'A dry run may not write, connect or start programs. Give that step a mock in getBridges(), or run it for real.';
  }
  if (options.scope?.traffic?.mode === 'replay' && denied.some(({ permission }) => permission === 'net'))
    return 'A recorded case has no network, and only `fetch` and `node:http` are replayed. Run it with --live.';
  const wanted = grantable(denied, home);
  if (wanted.length === 0 && denied.some(({ target }) => isMasked(target)))
    return 'What was refused has a secret in its name. Grant it with `toolcrib grant`. If it is no secret, give the parameter or variable `writeOnly: false`.';
  if (wanted.length === 0)
    return "No grant opens Toolcrib's own folder. Write to getInfo().sandboxPath instead.";
  return [...new Set([grantCommand(target(), root, grantsFor(wanted)), ...calleeHints])].join(' && ');
}

/** A probe counts only where the failure names it. */
function relevant(denials: Denial[], error?: { message: string }): Denial[] {
  return denials.filter((denial) => !isSystemProbe(denial) || error?.message.includes(denial.target));
}

function explain(error: ErrorInfo, call: Call, context: OutcomeContext): ErrorInfo {
  if (!SCRIPT_FAILURES.includes(error.code)) return error;
  const denied = relevant(call.activity.denied, error);
  const refusals = relevant(call.activity.refusals, error);
  const [first] = refusals;
  if (first) {
    const cause = error.message.includes(first.target)
      ? ''
      : ` (denied: ${first.permission} ${first.target})`;
    const hint = adviceOn(refusals, call, context);
    return { ...error, code: 'PERMISSION_DENIED', message: error.message + cause, hint };
  }
  const hint = hintFor(error, denied, call, context);
  return hint ? { ...error, hint } : error;
}

/** For a failure that the sandbox may have caused without refusing anything outright. */
function hintFor(
  error: ErrorInfo,
  denied: Denial[],
  call: Call,
  context: OutcomeContext,
): string | undefined {
  const database = context.grants && databaseInReadOnlyFolder(error.message, context.grants);
  if (database) {
    const advice = adviceOn([{ permission: 'write', target: path.dirname(database) }], call, context);
    return `SQLite writes files beside a database, in WAL mode even to read it. For ${database}: ${advice}`;
  }
  if (denied.length > 0)
    return `${error.hint} It was told that a path it may not read is absent: ${adviceOn(denied, call, context)}`;
  // An application's modules often check for their keys as they load.
  if (error.code === 'INVALID_SCRIPT' && MISSING_VARIABLE.test(error.message)) {
    const name = /\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b/.exec(error.message)?.[0] ?? 'NAME';
    const command = commandFor('env set', context.target(), context.root, [name]);
    return `A script gets none of your shell's variables. If it needs one in order to load: ${command}`;
  }
  const unbuilt = context.program?.toolbox?.pendingBuilds ?? [];
  const named = unbuilt.filter((name) => error.message.includes(name));
  const build = named.length === 0 && MISSING_BUILD.test(error.message) ? unbuilt : named;
  if (build.length === 0) return undefined;
  const command = grantCommand(context.target(), context.root, { build });
  return `The install script of ${build.join(', ')} has not run. To run it in the sandbox: ${command}`;
}

/** The Outcome of a call that gave `answer`, in the light of what the sandbox refused meanwhile. */
export function outcomeOf(answer: Answer, call: Call, context: OutcomeContext, startedAt: number): Outcome {
  const { activity, level } = call;
  const denied = relevant(activity.denied, answer.error);
  const details: OutcomeDetails = { durationMs: elapsedSince(startedAt) };
  if (level) details.sandbox = level;
  if (denied.length > 0) details.denied = denied;
  if (!answer.error) return { ok: true, value: answer.value ?? null, ...details };
  const error = explain(ToolcribError.from(answer.error).toJSON(), call, context);
  const value = 'value' in answer && { value: answer.value };
  return maskOutcome({ ok: false, error, ...value, ...details }, activity.masker);
}
