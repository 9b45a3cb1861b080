import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import { ToolcribError } from '../base/errors';
import { isRecord } from '../base/json';
import { LIMITS } from '../base/limits';
import { nearest } from '../base/nearest';
import { isStringList, isStringRecord } from '../store/formats';
import { CASES_VERSION, type Case, type PlacedCase } from './case';
import { parsePath, type Steps } from './value-paths';

const SHAPE = `{ "version": ${CASES_VERSION}, "cases": [{ "name": …, "params": …, "expect": { "value": … } }] }`;
// The file's own levels lie above those of a value.
const DEEPEST = LIMITS.valueDepth + 5;

const FIELDS = 'name params expect dryRun env ignore ignoreInRequests before rowIds setup'.split(' ');

interface Fault {
  at: Steps;
  message: string;
}

function* unknownFields(record: object, known: string[], at: Steps): Generator<Fault> {
  for (const key of Object.keys(record).filter((name) => !known.includes(name))) {
    const meant = nearest(key, known);
    const advice = meant ? `Did you mean "${meant}"?` : `The fields are ${known.join(', ')}.`;
    yield { at: [...at, key], message: `There is no field "${key}". ${advice}` };
  }
}

function* caseFaults(item: unknown, at: Steps, names: Set<unknown>): Generator<Fault> {
  if (!isRecord(item)) return yield { at, message: 'A case must be an object.' };
  yield* unknownFields(item, FIELDS, at);
  const { name, expect, dryRun = false, env = {}, ignore = [], ignoreInRequests = [] } = item;
  const { before = {}, rowIds = [], setup = '' } = item;
  const fault = (field: string, message: string) => ({ at: [...at, field], message });
  if (typeof name !== 'string' || name.trim() === '') yield fault('name', 'A case needs a "name".');
  if (names.has(name)) yield fault('name', `Two cases are named "${name}".`);
  names.add(name);
  if (typeof dryRun !== 'boolean') yield fault('dryRun', '"dryRun" must be true or false.');
  if (!isStringRecord(env)) yield fault('env', '"env" must give each variable a value in quotes.');
  if (!isStringList(ignore) || !ignore.every(parsePath))
    yield fault('ignore', '"ignore" must list paths such as "data.items[*].id".');
  if (!isStringList(ignoreInRequests) || !ignoreInRequests.every(parsePath))
    yield fault('ignoreInRequests', '"ignoreInRequests" must list paths such as "query.time" or "body.id".');
  if (
    !isRecord(before) ||
    !Object.values(before).every((rows) => Array.isArray(rows) && rows.every(isRecord))
  )
    yield fault(
      'before',
      '"before" must give each table a list of rows, such as { "orders": [{ "id": 1 }] }.',
    );
  if (!Array.isArray(rowIds) || !rowIds.every((id) => typeof id === 'string' || typeof id === 'number'))
    yield fault('rowIds', '"rowIds" must list the ids of rows.');
  if (typeof setup !== 'string') yield fault('setup', '"setup" must be SQL, in quotes.');
  if (expect === undefined) return;
  const { message, ...outcome } = isRecord(expect) ? expect : ({} as Record<string, unknown>);
  if (isRecord(expect))
    yield* unknownFields(expect, ['value', 'match', 'error', 'message'], [...at, 'expect']);
  if (message !== undefined && !('error' in outcome))
    yield fault('expect', '"message" needs an "error" beside it, such as "TOOL_FAILED".');
  if (message !== undefined && (typeof message !== 'string' || message.trim() === ''))
    yield fault('expect', '"message" must be a text that the message of the error contains.');
  if (Object.keys(outcome).length !== 1)
    yield fault('expect', '"expect" must have exactly one of "value", "match" and "error".');
  else if ('error' in outcome && (typeof outcome.error !== 'string' || outcome.error === ''))
    yield fault('expect', '"error" must be a code, such as "INVALID_PARAMS".');
}

function* fileFaults(data: unknown): Generator<Fault> {
  if (!isRecord(data)) return yield { at: [], message: 'It must hold one object.' };
  if (data.version !== CASES_VERSION)
    yield { at: ['version'], message: `"version" must be ${CASES_VERSION}.` };
  yield* unknownFields(data, ['$schema', 'version', 'cases'], []);
  if (!Array.isArray(data.cases)) return yield { at: ['cases'], message: '"cases" must be a list.' };
  const names = new Set();
  for (const [index, item] of data.cases.entries()) yield* caseFaults(item, ['cases', index], names);
}

/** A repeated key, as a bad merge leaves, would silently drop its first value. */
function repeatedKey(node: Node, depth = 0): Node | undefined {
  if (depth > DEEPEST) throw new RangeError();
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const [key, value] = child.type === 'property' ? child.children! : [undefined, child];
    if (key && seen.has(key.value)) return key;
    seen.add(key?.value);
    const inner = repeatedKey(value!, depth + 1);
    if (inner) return inner;
  }
  return undefined;
}

function nodeNear(tree: Node, at: Steps): Node {
  return findNodeAtLocation(tree, [...at]) ?? nodeNear(tree, at.slice(0, -1));
}

function linesIn(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

/** Reads a case file's text, which may have comments and trailing commas. Throws with the place of the first fault. */
export function parseCases(file: string, text: string): PlacedCase[] {
  const refuse = (offset: number, message: string, hint = `Correct it there. Its form is ${SHAPE}.`) => {
    const before = linesIn(text.slice(0, offset));
    const location = { file, line: before.length, column: before.at(-1)!.length + 1 };
    return new ToolcribError('INVALID_DATA', `Line ${location.line} of the case file: ${message}`, {
      hint,
      location,
    });
  };
  if (text.trim() === '') return [];
  const errors: ParseError[] = [];
  let tree, repeated;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true })!;
    repeated = errors.length === 0 && repeatedKey(tree);
  } catch {
    const message = `The case file is nested more than ${LIMITS.valueDepth} levels deep.`;
    throw new ToolcribError('TOO_LARGE', message, {
      hint: 'Use "match" to check only a part of the result.',
    });
  }
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    throw refuse(errors[0].offset, `It is not valid JSON (${cause.toLowerCase()}).`);
  }
  const data: unknown = JSON.parse(JSON.stringify(getNodeValue(tree)));
  if (isRecord(data) && typeof data.version === 'number' && data.version > CASES_VERSION) {
    const message = `A newer Toolcrib wrote it (version ${data.version}; this one reads ${CASES_VERSION}).`;
    throw refuse(nodeNear(tree, ['version']).offset, message, 'Update Toolcrib. The file was left as it is.');
  }
  if (repeated) throw refuse(repeated.offset, `"${repeated.value}" appears twice in one object.`);
  for (const { at, message } of fileFaults(data)) throw refuse(nodeNear(tree, at).offset, message);

  let [line, counted] = [1, 0];
  return nodeNear(tree, ['cases']).children!.map(({ offset }, index) => {
    line += linesIn(text.slice(counted, offset)).length - 1;
    counted = offset;
    return { ...(data as { cases: Case[] }).cases[index]!, line };
  });
}
