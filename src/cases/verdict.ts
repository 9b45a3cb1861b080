import type { ErrorCode, ErrorInfo, SourceLocation } from '../base/errors';
import { mapText } from '../base/json';
import type { Outcome } from '../model/outcome';
import { SECRET_MASK, type Masker } from '../model/masker';
import type { Case, Expectation } from './case';
import { comparable, describeDifferences, differences, type Difference } from './compare';
import { collapse, expand, type PlaceholderFolders } from './placeholders';
import { pathText } from './value-paths';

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

export interface CaseContext {
  places: PlaceholderFolders;
  masker: Masker;
}

const PASSED: Verdict = { ok: true, message: '' };

export function errorVerdict({ code, scriptCode, message, hint, location }: ErrorInfo, lead = ''): Verdict {
  const label = scriptCode ? `${code} (${scriptCode})` : code;
  return { ok: false, message: `${lead}${label}: ${message}\n${hint}`, location };
}

/** The paths at which a value has a secret. */
export function secretPaths(value: unknown, { mask }: Masker): string[] {
  const paths = new Set<string>();
  mapText(value, (text, at) => {
    const masked = mask(text);
    if (masked !== text) paths.add(pathText(at));
    return masked;
  });
  return [...paths];
}

/** A failure's message is masked, so the wanted text is too. */
function contains(message: string, wanted: string, { places, masker }: CaseContext): boolean {
  const text = expand(wanted, places) as string;
  return message.includes(text) || message.includes(masker.mask(text));
}

/** Expects this code and this message. Where the message held a secret, only its longest part without one. */
export function expectedError(code: string, message: string, { places, masker }: CaseContext): Expectation {
  const parts = masker.mask(message).split(SECRET_MASK);
  const longest = parts.map((part) => part.trim()).reduce((a, b) => (b.length > a.length ? b : a));
  return { error: code, ...(longest && { message: collapse(longest, places) as string }) };
}

export function judge({ expect, ignore }: Case, outcome: Outcome, context: CaseContext): Verdict {
  const { places, masker } = context;
  if (expect && 'error' in expect) {
    const wording =
      expect.message === undefined
        ? ''
        : ` with ${JSON.stringify(masker.mask(expect.message))} in its message`;
    const lead = `Expected the error ${expect.error}${wording}, but `;
    if (outcome.ok) return { ok: false, message: `${lead}it succeeded.` };
    const { code, scriptCode, message } = outcome.error;
    const isExpected =
      [code, scriptCode].includes(expect.error) && contains(message, expect.message ?? '', context);
    return isExpected ? PASSED : errorVerdict(outcome.error, `${lead}got `);
  }
  if (!outcome.ok) return errorVerdict(outcome.error);
  if (!expect) return { ok: false, message: 'It has no "expect". `toolcrib test --update` records one.' };
  const listedOnly = 'match' in expect;
  const wanted = expand(listedOnly ? expect.match : expect.value, places);
  const got = comparable(wanted, outcome.value, { listedOnly, ignore });
  if (differences(wanted, got).next().done) return PASSED;

  const [expected, actual] = [wanted, got].map((side) => collapse(masker.maskValue(side), places));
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
  { places, masker }: CaseContext,
): Pick<Case, 'expect' | 'ignore'> | undefined {
  if (!outcome.ok) {
    const { code, scriptCode, message } = outcome.error;
    // A case that has begun to fail needs mending, not recording.
    if ((expect && !('error' in expect)) || !ANSWERS.includes(code)) return undefined;
    const error = expect && scriptCode ? scriptCode : code;
    const stillHolds = expect?.message !== undefined && contains(message, expect.message, { places, masker });
    return { expect: stillHolds ? { ...expect, error } : expectedError(error, message, { places, masker }) };
  }
  const listedOnly = expect !== undefined && 'match' in expect;
  const listed = listedOnly ? expand(expect.match, places) : undefined;
  const kept = listedOnly ? comparable(listed, outcome.value, { listedOnly, ignore }) : outcome.value;
  // Dropping a field that has gone would leave a match that checks less, or nothing at all.
  if (listedOnly && [...differences(listed, kept)].some(isLostField)) return undefined;
  const value = collapse(masker.maskValue(kept ?? null), places);
  const ignored = [...new Set([...ignore, ...secretPaths(kept, masker)])];
  return {
    expect: listedOnly ? { match: value } : { value },
    ...(ignored.length > 0 && { ignore: ignored }),
  };
}
