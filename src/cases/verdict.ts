import type { ErrorCode, ErrorInfo, SourceLocation } from '../base/errors';
import type { Outcome } from '../model/outcome';
import { SECRET_MASK } from '../sandbox/activity';
import type { Case, Expectation } from './case';
import { comparable, describeDifferences, differences, type Difference } from './compare';
import { collapse, expand, type PlaceholderFolders } from './placeholders';
import type { Masker } from './secrecy';

/** Failures that are the script's own answer. Any other says more about the machine than about the script. */
const ANSWERS: readonly ErrorCode[] = ['INVALID_PARAMS', 'TOOL_FAILED', 'INVALID_RESULT'];

export interface Verdict {
  ok: boolean;
  /** Empty for a case that passed. */
  message: string;
  /** Both sides as text, where they can be compared line by line. */
  diff?: { expected: string; actual: string };
  /** The place in the script that failed. */
  location?: SourceLocation;
}

export interface Lens {
  places: PlaceholderFolders;
  mask: Masker;
}

const PASSED: Verdict = { ok: true, message: '' };

export function errorVerdict({ code, scriptCode, message, hint, location }: ErrorInfo, lead = ''): Verdict {
  const label = scriptCode ? `${code} (${scriptCode})` : code;
  return { ok: false, message: `${lead}${label}: ${message}\n${hint}`, location };
}

function contains(message: string, wanted: string, places: PlaceholderFolders): boolean {
  return message.includes(expand(wanted, places) as string);
}

/** Expects this code and this message. Where the message held a secret, only its longest part without one. */
export function expectedError(code: string, message: string, { places, mask }: Lens): Expectation {
  const parts = (mask(message).value as string).split(SECRET_MASK).map((part) => part.trim());
  const longest = parts.reduce((best, part) => (part.length > best.length ? part : best));
  return { error: code, ...(longest && { message: collapse(longest, places) as string }) };
}

export function judge({ expect, ignore }: Case, outcome: Outcome, { places, mask }: Lens): Verdict {
  if (expect && 'error' in expect) {
    const wording =
      expect.message === undefined ? '' : ` with ${JSON.stringify(expect.message)} in its message`;
    const lead = `Expected the error ${expect.error}${wording}, but `;
    if (outcome.ok) return { ok: false, message: `${lead}it succeeded.` };
    const { code, scriptCode, message } = outcome.error;
    const isExpected =
      [code, scriptCode].includes(expect.error) && contains(message, expect.message ?? '', places);
    return isExpected ? PASSED : errorVerdict(outcome.error, `${lead}got `);
  }
  if (!outcome.ok) return errorVerdict(outcome.error);
  if (!expect) return { ok: false, message: 'It has no "expect". `toolcrib test --update` records one.' };
  const listedOnly = 'match' in expect;
  const wanted = expand(listedOnly ? expect.match : expect.value, places);
  const got = comparable(wanted, outcome.value, { listedOnly, ignore });
  if (differences(wanted, got).next().done) return PASSED;

  const [expected, actual] = [wanted, got].map((side) => collapse(mask(side).value, places));
  const isText = typeof expected === 'string' && typeof actual === 'string';
  const shown = (side: unknown) => (isText ? (side as string) : JSON.stringify(side, undefined, 2));
  return {
    ok: false,
    message: describeDifferences([...differences(expected, actual)]) || 'It differs in a secret value.',
    diff: { expected: shown(expected), actual: shown(actual) },
  };
}

const isLostField = ({ at, actual }: Difference) => actual === undefined && typeof at.at(-1) === 'string';

/** What a case must say in order to pass on this outcome. Undefined for an outcome that is not worth keeping. */
export function recorded(
  { expect, ignore = [] }: Pick<Case, 'expect' | 'ignore'>,
  outcome: Outcome,
  { places, mask }: Lens,
): Pick<Case, 'expect' | 'ignore'> | undefined {
  if (!outcome.ok) {
    const { code, scriptCode, message } = outcome.error;
    // A case that has begun to fail needs mending, not recording.
    if ((expect && !('error' in expect)) || !ANSWERS.includes(code)) return undefined;
    const error = expect && scriptCode ? scriptCode : code;
    const stillHolds = expect?.message !== undefined && contains(message, expect.message, places);
    return { expect: stillHolds ? { ...expect, error } : expectedError(error, message, { places, mask }) };
  }
  const listedOnly = expect !== undefined && 'match' in expect;
  const listed = listedOnly ? expand(expect.match, places) : undefined;
  const kept = listedOnly ? comparable(listed, outcome.value, { listedOnly, ignore }) : outcome.value;
  // Dropping a field that has gone would leave a match that checks less, or nothing at all.
  if (listedOnly && [...differences(listed, kept)].some(isLostField)) return undefined;
  const masked = mask(kept ?? null);
  const value = collapse(masked.value, places);
  const ignored = [...new Set([...ignore, ...masked.paths])];
  return {
    expect: listedOnly ? { match: value } : { value },
    ...(ignored.length > 0 && { ignore: ignored }),
  };
}
