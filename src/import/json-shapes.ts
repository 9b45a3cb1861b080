import { counted } from '../base/words';
import type { ImportChoices } from './choices';
import { JsonObject, type Json } from './json-values';
import { DataFault, quoted } from './table';

const isObject = (value: Json | undefined): value is JsonObject => value instanceof JsonObject;
const isList = (value: Json | undefined): value is Json[] => Array.isArray(value);
const isNames = (value: Json | undefined): value is string[] =>
  isList(value) && value.length > 0 && value.every((name) => typeof name === 'string');

export interface JsonRecords {
  records: JsonObject[];
  /** Names that the file gives apart from its records. */
  header?: string[];
}

interface Context {
  detected: string[];
  header: ImportChoices['header'];
}

function fromLists(lists: Json[][], header: string[] = []): JsonRecords {
  const width = lists.reduce((most, list) => Math.max(most, list.length), header.length);
  const keys = Array.from({ length: width }, (_, index) => header[index] ?? `column${index + 1}`);
  return { records: lists.map((list) => new JsonObject(keys, list)), header: keys };
}

function fromItems(all: Json[], context: Context): JsonRecords {
  const items = all.filter((item) => item !== null);
  const nulls = all.length - items.length;
  if (nulls && (items.every(isObject) || items.every(isList)))
    context.detected.push(`${counted(nulls, 'null item')} skipped`);
  if (items.every(isObject)) return { records: items };
  if (items.every(isList)) {
    const [first] = items;
    const hasHeader = isNames(first) && context.header !== 'none';
    context.detected.push(
      hasHeader ? 'the first list is the header (--header none makes it a row)' : 'no header row',
    );
    return hasHeader ? fromLists(items.slice(1), first) : fromLists(items);
  }
  const asRow = (item: Json) => [item];
  if (!items.some(isObject)) return fromLists(all.map(asRow), ['value']);
  const position = all.findIndex((item) => item !== null && !isObject(item)) + 1;
  throw new DataFault(
    `item ${position} is not an object, as others are.`,
    'Remove it, or make it an object.',
  );
}

/** The lists of objects in a wrapper, such as an API's answer. */
function listsIn(wrapper: JsonObject, prefix = ''): { path: string; items: Json[] }[] {
  return wrapper.values.flatMap((value, index) => {
    const path = prefix + wrapper.keys[index];
    if (isObject(value)) return listsIn(value, `${path}.`);
    return isList(value) && value.some(isObject) ? [{ path, items: value }] : [];
  });
}

/** `{ "a": [1, 2] }`, or `{ "a": { "0": 1, "1": 2 } }` as pandas writes it. */
function columnsIn({ values }: JsonObject): Json[][] | undefined {
  const rowKeys = values.find(isObject)?.keys;
  const columns = values.map((value) =>
    isObject(value) && value.keys.every((key, row) => /^\d+$/.test(key) && key === rowKeys?.[row])
      ? value.values
      : value,
  );
  if (!columns.every(isList) || columns.some((column) => column.some(isObject))) return undefined;
  return columns[0]?.length && columns.every(({ length }) => length === columns[0]?.length)
    ? columns
    : undefined;
}

function fromObject(object: JsonObject, context: Context): JsonRecords {
  const member = (name: string): Json | undefined => object.values[object.keys.indexOf(name)];
  const [names, data] = [member('columns'), member('data') ?? member('rows') ?? member('values')];
  if (isNames(names) && isList(data) && data.every(isList)) return fromLists(data, names);

  const columns = columnsIn(object);
  if (columns?.[0]) {
    context.detected.push('each key is a column');
    const rows = columns[0].map((_, row) => columns.map((column) => column[row] ?? null));
    return fromLists(rows, object.keys);
  }
  const { keys, values } = object;
  const isKeyed =
    values.length > 1 &&
    values.every(isObject) &&
    values.every((value) => values[0]?.keys.includes(value.keys[0] ?? ''));
  if (isKeyed) {
    context.detected.push('each key is a row');
    return {
      records: values.map((row, i) => new JsonObject(['key', ...row.keys], [keys[i] ?? null, ...row.values])),
    };
  }
  const lists = listsIn(object);
  if (lists.length > 1) {
    const paths = lists.slice(0, 5).map(({ path }) => quoted(path));
    throw new DataFault(
      `there are several tables in it: ${paths.join(', ')}.`,
      'Save the list that you want as a file of its own.',
    );
  }
  if (!lists[0]) return { records: [object] };
  context.detected.push(`rows taken from ${quoted(lists[0].path)}`);
  return fromItems(lists[0].items, context);
}

/** Finds the rows among a file's top-level values. */
export function recordsIn(values: Json[], isLines: boolean, context: Context): JsonRecords {
  const [only] = values;
  const isOne = values.length === 1 && !(isLines && isObject(only));
  context.detected.push(isOne ? 'JSON' : 'JSON Lines');
  if (isOne && isObject(only)) return fromObject(only, context);
  return fromItems(isOne && isList(only) ? only : values, context);
}
