import { isRecord } from '../base/json';
import { isCovered, parsePath, pathText, type Steps } from './value-paths';

const SHOWN_DIFFERENCES = 10;
const SHOWN_CHARACTERS = 120;

/** Undefined on either side stands for a field or item that is absent. */
export interface Difference {
  at: Steps;
  expected: unknown;
  actual: unknown;
}

export interface Rules {
  /** Fields that the expected value does not list are not compared. */
  listedOnly?: boolean;
  ignore?: readonly string[];
}

const own = (record: Record<string, unknown>, key: string) =>
  Object.hasOwn(record, key) ? record[key] : undefined;

/** `actual` with all that does not count made to agree with `expected`, so that a diff shows only what does. */
export function comparable(expected: unknown, actual: unknown, { listedOnly, ignore }: Rules = {}): unknown {
  const ignored = (ignore ?? []).map(parsePath).filter((pattern) => pattern !== undefined);
  function align(wanted: unknown, got: unknown, at: Steps): unknown {
    if (isCovered(at, ignored)) return wanted;
    if (Array.isArray(wanted) && Array.isArray(got)) {
      return Array.from({ length: Math.max(wanted.length, got.length) }, (_, index) =>
        align(wanted[index], got[index], [...at, index]),
      ).filter((item) => item !== undefined);
    }
    if (!isRecord(wanted) || !isRecord(got)) return got;
    const keys = new Set([...Object.keys(wanted), ...(listedOnly ? [] : Object.keys(got))]);
    const entries = [...keys].map((key) => [key, align(own(wanted, key), own(got, key), [...at, key])]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  return align(expected, actual, []);
}

export function* differences(expected: unknown, actual: unknown, at: Steps = []): Generator<Difference> {
  if (Array.isArray(expected) && Array.isArray(actual)) {
    for (let index = 0; index < Math.max(expected.length, actual.length); index++)
      yield* differences(expected[index], actual[index], [...at, index]);
  } else if (isRecord(expected) && isRecord(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)]))
      yield* differences(own(expected, key), own(actual, key), [...at, key]);
  } else if (expected !== actual) {
    yield { at, expected, actual };
  }
}

/** The places where two results differ, as `ignore` takes them. A field that differs in several items gets a `*`. */
export function differingPaths(a: unknown, b: unknown): string[] {
  const groups = new Map<string, string[]>();
  for (const { at } of differences(a, b)) {
    const general = pathText(at).replace(/\["(?:[^"\\]|\\.)*"\]|\[\d+\]/g, (step) =>
      step[1] === '"' ? step : '[*]',
    );
    if (!groups.has(general)) groups.set(general, []);
    groups.get(general)!.push(pathText(at));
  }
  return [...groups].map(([general, paths]) => (paths.length > 1 ? general : paths[0]!));
}

/** Both sides, cut to the stretch where they first part. */
function excerpts({ expected, actual }: Difference): string[] {
  const texts = [expected, actual].map((side) => JSON.stringify(side) ?? 'nothing');
  let shared = 0;
  while (shared < texts[0]!.length && texts[0]![shared] === texts[1]![shared]) shared++;
  const start = shared > SHOWN_CHARACTERS - 20 ? shared - 40 : 0;
  const end = start + SHOWN_CHARACTERS;
  return texts.map((text) => `${start ? '…' : ''}${text.slice(start, end)}${text.length > end ? '…' : ''}`);
}

export function describeDifferences(found: readonly Difference[]): string {
  const lines = found.slice(0, SHOWN_DIFFERENCES).map((difference) => {
    const [expected, actual] = excerpts(difference);
    const place = difference.at.length > 0 ? `${pathText(difference.at)}: expected` : 'Expected';
    return `${place} ${expected}, got ${actual}`;
  });
  if (found.length > lines.length) lines.push(`and ${found.length - lines.length} more`);
  return lines.join('\n');
}
