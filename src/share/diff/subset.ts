// Whether one JSON Schema accepts all that another does. It errs only towards "no" or "cannot tell".
import { isDeepStrictEqual } from 'node:util';
import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';
import { referent } from '../../base/json-pointer';
import { modernise } from '../../schema/compile';
import { subschemasOf } from '../../schema/subschemas';
import {
  allowsType,
  alternativesOf,
  targetOf,
  typesOf,
  Undecidable,
  valuesOf,
  type Alternative,
} from './alternatives';
import { brokenLimits } from './limits';

const MOST_STEPS = 100_000;
/** They are compared only for being the same. */
const OPAQUE = [
  ...['not', 'if', 'then', 'else', 'dependencies', 'dependentRequired', 'dependentSchemas', 'propertyNames'],
  ...['minProperties', 'maxProperties', 'contains', 'minContains', 'maxContains'],
];
/** What they mean depends on the keywords beside them. */
const CONTEXTUAL = [
  'patternProperties',
  'unevaluatedProperties',
  'unevaluatedItems',
  '$dynamicRef',
  '$recursiveRef',
];
const ANNOTATIONS = ['title', 'description', 'examples', '$comment', 'deprecated'];

/** A way in which a value that `inner` accepts may not fit `outer`. `at` has property names, and `[]` for items. */
export type Gap = { at: readonly string[] } & (
  | { kind: 'undeclared' | 'required' | 'default' | 'closed' }
  | { kind: 'type' | 'value' | 'unknown'; what: string }
  | { kind: 'limit'; keyword: string; inner: unknown; outer: unknown }
);

interface Position {
  at: readonly string[];
  /** Whether `outer`'s defaults are filled in here. */
  defaults: boolean;
  /** The properties that any branch of `inner` names. */
  named?: ReadonlySet<string>;
}

function normalised(schema: JsonSchema): JsonSchema {
  const copy = JSON.parse(JSON.stringify(schema)) as JsonSchema;
  for (const subschema of subschemasOf(copy)) {
    modernise(subschema);
    for (const keyword of ANNOTATIONS) delete subschema[keyword];
  }
  return copy;
}

export const isSameSchema = (a: JsonSchema, b: JsonSchema): boolean =>
  isDeepStrictEqual(normalised(a), normalised(b));

const defaultsIn = (schema: JsonSchema) =>
  Object.entries(fieldsOf(schema.properties)).flatMap(([name, property]) =>
    [...subschemasOf(fieldsOf(property))].flatMap((one) =>
      one.default === undefined ? [] : [[name, one.default]],
    ),
  );

function propertyOf({ properties }: JsonSchema, name: string): unknown {
  return isRecord(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;
}

function itemsOf({ prefixItems, items, additionalItems }: JsonSchema): { first: unknown[]; rest: unknown } {
  return Array.isArray(items)
    ? { first: items, rest: additionalItems ?? true }
    : { first: listOf(prefixItems), rest: items ?? true };
}

class Comparison {
  private steps = 0;
  /** The references under way, with what they are compared to. Meeting a pair again shows nothing new. */
  private readonly open = new Set<string>();
  private readonly sharesDefinitions: boolean;

  constructor(
    private readonly innerRoot: JsonSchema,
    private readonly outerRoot: JsonSchema,
    private readonly isInput: boolean,
  ) {
    const references = [...subschemasOf(innerRoot)].flatMap(({ $ref }) => $ref ?? []);
    this.sharesDefinitions = references.every((reference) => {
      try {
        return isDeepStrictEqual(targetOf(reference, innerRoot), targetOf(reference, outerRoot));
      } catch {
        return false;
      }
    });
  }

  gaps(inner: unknown, outer: unknown, position: Position): Gap[] {
    if (this.isSame(inner, outer) && (position.defaults || !this.isInput || !this.mentions(inner, 'default')))
      return [];
    const pair = this.mentions([inner, outer], '$ref')
      ? JSON.stringify([inner, outer, position.defaults])
      : undefined;
    if (pair && this.open.has(pair)) return [];
    if (pair) this.open.add(pair);
    try {
      const alternatives = [];
      for (const alternative of alternativesOf(inner, this.innerRoot))
        alternatives.push((this.step(), alternative));
      const named = new Set(alternatives.flatMap((one) => this.namesIn(one)));
      const rest = this.withoutShared(fieldsOf(inner), outer);
      return alternatives.flatMap((one) => this.fit(one, rest, { ...position, named }));
    } finally {
      if (pair) this.open.delete(pair);
    }
  }

  private step(): void {
    if (++this.steps > MOST_STEPS) throw new Undecidable('it has too many branches');
  }

  private mentions(schema: unknown, keyword: string): boolean {
    return JSON.stringify(schema ?? null).includes(`"${keyword}":`);
  }

  private isSame(inner: unknown, outer: unknown): boolean {
    return isDeepStrictEqual(inner, outer) && (this.sharesDefinitions || !this.mentions(inner, '$ref'));
  }

  private namesIn(schema: JsonSchema): string[] {
    const conditions = Object.fromEntries(OPAQUE.map((keyword) => [keyword, schema[keyword]]));
    return [schema, ...subschemasOf(conditions)].flatMap(({ properties, required }) => [
      ...Object.keys(fieldsOf(properties)),
      ...listOf(required).map(String),
    ]);
  }

  /** What both demand in the same words holds already, unless other defaults change the value that it sees. */
  private withoutShared(inner: JsonSchema, outer: unknown): unknown {
    if (!isRecord(outer) || !isDeepStrictEqual(defaultsIn(inner), defaultsIn(outer))) return outer;
    const shared = ['allOf', 'anyOf', 'oneOf'].filter((keyword) =>
      this.isSame(inner[keyword], outer[keyword]),
    );
    return Object.fromEntries(Object.entries(outer).filter(([keyword]) => !shared.includes(keyword)));
  }

  private fit(inner: Alternative, given: unknown, position: Position): Gap[] {
    this.step();
    const { at } = position;
    if (given === false) return [{ at, kind: 'type', what: inner.type }];
    const outer = fieldsOf(given);
    if (!allowsType(outer, inner.type)) {
      const what = inner.type === 'number' && allowsType(outer, 'integer') ? 'fraction' : inner.type;
      return [{ at, kind: 'type', what }];
    }
    const parts = [
      ...listOf(outer.allOf),
      ...(outer.$ref === undefined ? [] : [targetOf(outer.$ref, this.outerRoot)]),
    ];
    return [
      ...parts.flatMap((part) => this.fit(inner, part, position)),
      ...(['anyOf', 'oneOf'] as const).flatMap((keyword) =>
        outer[keyword] ? this.fitBranch(inner, listOf(outer[keyword]), keyword, position) : [],
      ),
      ...this.fitValues(inner, outer, at),
      ...this.fitKeywords(inner, outer, at),
      ...(inner.type === 'object' ? this.fitProperties(inner, outer, position) : []),
      ...(inner.type === 'array' ? this.fitItems(inner, outer, position) : []),
    ];
  }

  private fitBranch(inner: Alternative, branches: unknown[], keyword: string, position: Position): Gap[] {
    const { at } = position;
    const possible = branches.filter((branch) => !this.excludes(inner, branch));
    // The validator fills in no defaults within a branch.
    const tried = possible.map((branch) => this.fit(inner, branch, { ...position, defaults: false }));
    const [nearest] = tried.sort((a, b) => a.length - b.length);
    if (!nearest)
      return [
        'const' in inner
          ? { at, kind: 'value', what: JSON.stringify(inner.const) }
          : { at, kind: 'type', what: inner.type },
      ];
    if (possible.length === 1 || (nearest.length === 0 && keyword === 'anyOf')) return nearest;
    return [{ at, kind: 'unknown', what: `the branches of its ${keyword} overlap` }];
  }

  /** Certain where no value fits both: by type, by a listed value, or by those of a required property. */
  private excludes(inner: Alternative, outer: unknown, isNested = false): boolean {
    if (outer === false) return true;
    return [...alternativesOf(outer, this.outerRoot)].every((other) => {
      this.step();
      if (!allowsType(other, inner.type) && !allowsType(inner, other.type)) return true;
      if ('const' in inner && 'const' in other) return !isDeepStrictEqual(inner.const, other.const);
      if (inner.type !== 'object' || isNested) return false;
      return listOf(inner.required).some((name) => {
        const [mine, theirs] = [propertyOf(inner, String(name)), propertyOf(other, String(name))];
        if (mine === undefined || theirs === undefined || fieldsOf(mine).default !== undefined) return false;
        return [...alternativesOf(mine, this.innerRoot)].every((one) => this.excludes(one, theirs, true));
      });
    });
  }

  private fitValues(inner: Alternative, outer: JsonSchema, at: readonly string[]): Gap[] {
    const lists = [valuesOf(outer), outer.enum].filter(Array.isArray);
    if (
      lists.every((list) => 'const' in inner && list.some((value) => isDeepStrictEqual(value, inner.const)))
    )
      return [];
    if ('const' in inner) return [{ at, kind: 'value', what: JSON.stringify(inner.const) }];
    return [{ at, kind: 'limit', keyword: 'enum', inner: undefined, outer: lists[0] }];
  }

  private fitKeywords(inner: Alternative, outer: JsonSchema, at: readonly string[]): Gap[] {
    const unknown = (keyword: string): Gap => ({
      at,
      kind: 'unknown',
      what: `its ${keyword} cannot be compared`,
    });
    const keepsValue = isDeepStrictEqual(defaultsIn(inner), defaultsIn(outer));
    const differs = (keyword: string) => !keepsValue || !this.isSame(inner[keyword], outer[keyword]);
    const group = (keyword: string) =>
      [
        ['if', 'then', 'else'],
        ['contains', 'minContains', 'maxContains'],
      ].find((names) => names.includes(keyword)) ?? [keyword];
    return [
      ...OPAQUE.filter((keyword) => outer[keyword] !== undefined && group(keyword).some(differs)).map(
        unknown,
      ),
      ...CONTEXTUAL.filter((keyword) => outer[keyword] !== undefined).map(unknown),
      ...brokenLimits(inner, outer).map(({ keyword, isCertain }): Gap =>
        isCertain
          ? { at, kind: 'limit', keyword, inner: inner[keyword], outer: outer[keyword] }
          : unknown(keyword),
      ),
    ];
  }

  private fitProperties(inner: Alternative, outer: JsonSchema, { at, defaults, named }: Position): Gap[] {
    const { additionalProperties: more, patternProperties } = inner;
    // Callers keep to the properties that a schema declares, unless it is a dictionary or declares none.
    const isDictionary =
      !!patternProperties ||
      (isRecord(more) && Object.keys(more).length > 0) ||
      (more !== false && !inner.properties && at.length > 0);
    const others = patternProperties ? true : (more ?? true);
    const rest = outer.additionalProperties ?? true;
    const required = listOf(outer.required).map(String);
    const gaps: Gap[] = [];
    for (const name of new Set([...(named ?? []), ...Object.keys(fieldsOf(outer.properties)), ...required])) {
      const here = [...at, name];
      const [mine, theirs] = [propertyOf(inner, name), propertyOf(outer, name)];
      const fallback = defaults ? fieldsOf(theirs).default : undefined;
      const isFilled = this.isInput && fieldsOf(mine).default !== undefined;
      if (isFilled || !listOf(inner.required).includes(name)) {
        if (fallback === undefined && required.includes(name)) gaps.push({ at: here, kind: 'required' });
        const isNew = fallback !== undefined && !isDeepStrictEqual(fallback, fieldsOf(mine).default);
        if (isNew && this.refuses(theirs, fallback)) gaps.push({ at: here, kind: 'default' });
      }
      const values = mine ?? (isDictionary || named?.has(name) ? others : false);
      if (values === false) continue;
      if (theirs === undefined && rest === false) gaps.push({ at: here, kind: 'undeclared' });
      else gaps.push(...this.gaps(values, theirs ?? rest, { at: here, defaults }));
    }
    if (isDictionary && rest === false) gaps.push({ at, kind: 'closed' });
    else if (isDictionary && rest !== true)
      gaps.push(...this.gaps(others, rest, { at: [...at, '*'], defaults }));
    return gaps;
  }

  /** A pattern that cannot be tried here is no reason to doubt an author's own default. */
  private refuses(schema: unknown, value: unknown): boolean {
    return this.gaps({ const: value }, schema, { at: [], defaults: true }).some(
      ({ kind }) => kind !== 'unknown',
    );
  }

  private fitItems(inner: Alternative, outer: JsonSchema, { at, defaults }: Position): Gap[] {
    const [mine, theirs] = [itemsOf(inner), itemsOf(outer)];
    const positions = Math.min(
      Math.max(mine.first.length, theirs.first.length) + 1,
      Number(inner.maxItems ?? Infinity),
    );
    return Array.from({ length: positions }, (_, index) => {
      const step = index < Math.max(mine.first.length, theirs.first.length) ? `[${index}]` : '[]';
      const [from, to] = [mine.first[index] ?? mine.rest, theirs.first[index] ?? theirs.rest];
      return to === true ? [] : this.gaps(from, to, { at: [...at, step], defaults });
    }).flat();
  }
}

/**
 * Empty where `outer` accepts every value that `inner` accepts and that has only properties that `inner` declares.
 * An input is an object, and gets its defaults before it is checked.
 */
export function gapsBetween(inner: JsonSchema, outer: JsonSchema, role: 'input' | 'output'): Gap[] {
  const [from, to] = [normalised(inner), normalised(outer)];
  if (isDeepStrictEqual(from, to)) return [];
  const isInput = role === 'input';
  try {
    const start = isInput && typesOf(from).includes('object') ? { ...from, type: 'object' } : from;
    return new Comparison(from, to, isInput).gaps(start, to, { at: [], defaults: isInput });
  } catch (error) {
    if (!(error instanceof Undecidable || error instanceof RangeError)) throw error;
    return [
      {
        at: [],
        kind: 'unknown',
        what: error instanceof Undecidable ? error.message : 'it is nested too deeply',
      },
    ];
  }
}

/** The properties that a schema declares, at any depth, each as the steps that lead to it. */
export function declaredPaths(schema: JsonSchema): string[][] {
  const paths = new Map<string, string[]>();
  const visit = (given: unknown, at: string[], followed: unknown[]): void => {
    if (!isRecord(given) || paths.size > MOST_STEPS) return;
    const { $ref, properties, items, allOf, anyOf, oneOf } = given;
    if ($ref !== undefined && !followed.includes($ref))
      visit(referent(schema, $ref), at, [...followed, $ref]);
    for (const branch of [allOf, anyOf, oneOf, given.then, given.else].flat()) visit(branch, at, followed);
    visit(items, [...at, '[]'], followed);
    for (const [name, property] of Object.entries(fieldsOf(properties))) {
      paths.set(JSON.stringify([...at, name]), [...at, name]);
      visit(property, [...at, name], followed);
    }
  };
  visit(schema, [], []);
  return [...paths.values()];
}
