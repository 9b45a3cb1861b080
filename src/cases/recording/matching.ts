import { tryParse } from '../../base/json';
import { comparable, differences, type Difference } from '../compare';
import { bodyText, type StoredRequest } from './exchange';
import { REDACTED } from './redactor';

const FORM = /^[\w.%[\]-]+=\S*$/;

/** A repeated name has a list. The order of names does not count. */
function parametersIn(query: string): Record<string, string | string[]> {
  const parameters = new URLSearchParams(query);
  return Object.fromEntries(
    [...parameters.keys()].map((name) => {
      const values = parameters.getAll(name);
      return [name, values.length === 1 ? values[0]! : values];
    }),
  );
}

/** A request in the parts that are compared, and that `ignoreInRequests` names. */
function partsOf(request: StoredRequest): object {
  const [url, ...query] = request.url.split('?');
  const text = bodyText(request);
  // Parsing would round such numbers, and two that differ would match.
  const json = /[:,[]\s*-?\d{16}/.test(text) ? undefined : tryParse(text);
  const body = json ?? (FORM.test(text) ? parametersIn(text) : text || undefined);
  return { method: request.method, url, query: parametersIn(query.join('?')), body };
}

function fitsRedacted({ expected, actual }: Difference): boolean {
  if (typeof expected !== 'string' || typeof actual !== 'string' || !expected.includes(REDACTED))
    return false;
  const [first = '', ...middle] = expected.split(REDACTED);
  const last = middle.pop()!;
  if (!actual.startsWith(first)) return false;
  let at = first.length;
  for (const piece of middle) {
    const found = actual.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return actual.slice(at).endsWith(last);
}

export function requestDifferences(
  recorded: StoredRequest,
  made: StoredRequest,
  ignore?: readonly string[],
): Difference[] {
  const expected = partsOf(recorded);
  const actual = comparable(expected, partsOf(made), { ignore });
  return [...differences(expected, actual)].filter((difference) => !fitsRedacted(difference));
}
