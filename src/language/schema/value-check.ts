import type * as t from '@babel/types';
import type { Fix } from '../../authoring/findings';
import { TYPE_ALIASES, TYPES, type KeywordType } from '../../authoring/schema-keywords';
import { didYouMean } from '../../authoring/spelling';
import { fix, replacement, type Writer } from '../../authoring/writer';
import { messageOf } from '../../base/errors';
import { nearest } from '../../base/nearest';
import { entriesOf, stringIn, toJson, UNKNOWN, type Value } from '../../syntax/value';
import { buildPattern } from '../../base/pattern';

export type Refuse = (at: t.Node, message: string, fix?: Fix) => void;

const isNumber = (data: unknown): data is number => typeof data === 'number';

const SCALARS: Partial<Record<KeywordType, [expected: string, holds: (data: unknown) => boolean]>> = {
  text: ['a string', (data) => typeof data === 'string'],
  pattern: ['a string', (data) => typeof data === 'string'],
  reference: ['a string', (data) => typeof data === 'string'],
  flag: ['true or false', (data) => typeof data === 'boolean'],
  number: ['a number', isNumber],
  bound: ['a number', (data) => isNumber(data) || typeof data === 'boolean'],
  positive: ['a number above 0', (data) => isNumber(data) && data > 0],
  count: ['a whole number, 0 or more', (data) => isNumber(data) && Number.isInteger(data) && data >= 0],
  list: ['an array', Array.isArray],
};

function typeMeantBy(word: string): string | undefined {
  return TYPE_ALIASES.get(word.toLowerCase()) ?? nearest(word, TYPES);
}

export function patternProblem(source: string): string | undefined {
  try {
    return void buildPattern(source);
  } catch (thrown) {
    return `This is not a valid regular expression: ${messageOf(thrown).split(': ').at(-1)}.`;
  }
}

/** Checks the keywords whose values are data, not schemas. */
export class ValueCheck {
  constructor(
    private readonly write: Writer,
    private readonly refuse: Refuse,
  ) {}

  scalar(keyword: string, takes: KeywordType, value: Value): void {
    const { node } = value;
    if (takes === 'pattern' && node.type === 'RegExpLiteral') {
      const asText = node.flags.replace('u', '') ? undefined : this.becomes(node, node.pattern);
      return this.refuse(node, 'pattern must be a string: JSON has no regular expressions.', asText);
    }
    const [expected, holds] = SCALARS[takes] ?? [];
    const data = holds && toJson(value);
    if (!holds || data === UNKNOWN) return;
    if (holds(data)) {
      const problem = takes === 'pattern' && patternProblem(String(data));
      return problem ? this.refuse(node, problem) : undefined;
    }
    const unquoted = data === 'true' || (data !== 'false' && typeof data === 'string' && parseFloat(data));
    const meant = takes === 'list' ? [data] : String(unquoted) === data ? unquoted : undefined;
    this.refuse(
      node,
      `${keyword} must be ${expected}.`,
      this.becomes(node, holds(meant) ? meant : undefined),
    );
  }

  type(value: Value): void {
    for (const type of value.kind === 'array' ? this.choices('type', value) : [value]) {
      const word = stringIn(type);
      if (type.kind === 'computed' || TYPES.includes(word ?? '')) continue;
      const meant = word === undefined ? undefined : typeMeantBy(word);
      const advice = didYouMean(meant, `Use one of ${TYPES.join(', ')}.`);
      const message = `${word === undefined ? 'This' : JSON.stringify(word)} is not a JSON Schema type.${advice}`;
      this.refuse(type.node, message, this.write.respell(type.node, meant));
    }
  }

  /** The items of an array that needs at least one. */
  choices(keyword: string, value: Value, mayRepeat = false): Value[] {
    if (value.kind === 'array' && value.fields.size === 0 && !value.open)
      this.refuse(value.node, `${keyword} must have at least one item.`);
    return this.items(keyword, value, mayRepeat);
  }

  /** The items of an array of property names. */
  names(keyword: string, value: Value): Value[] {
    const items = this.items(keyword, value, false);
    for (const item of items) {
      if (item.kind !== 'computed' && stringIn(item) === undefined)
        this.refuse(item.node, `${keyword} must list property names, as strings.`);
    }
    return items;
  }

  /** No fix, where `data` is undefined. */
  becomes(node: t.Node, data: unknown): Fix | undefined {
    if (data === undefined) return undefined;
    const source = this.write.literal(data);
    return fix(`Change to ${source}`, [replacement(node, source)]);
  }

  private items(keyword: string, value: Value, mayRepeat: boolean): Value[] {
    if (value.kind !== 'array' && value.kind !== 'computed') {
      const word = stringIn(value);
      this.refuse(
        value.node,
        `${keyword} must be an array.`,
        this.becomes(value.node, word ? [word] : undefined),
      );
    }
    const items = value.kind === 'array' ? entriesOf(value).map((entry) => entry.value) : [];
    const seen = new Set<unknown>();
    for (const item of mayRepeat ? [] : items) {
      if (item.kind !== 'primitive') continue;
      if (seen.has(item.value)) {
        const message = `${keyword} lists ${JSON.stringify(item.value)} twice.`;
        this.refuse(item.node, message, fix('Remove the repeat', this.write.removeItem(item.node)));
      }
      seen.add(item.value);
    }
    return items;
  }
}
