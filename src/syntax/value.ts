import type * as t from '@babel/types';
import { LIMITS } from '../base/limits';
import type { Binding } from './syntax-index';

/** What an expression comes to without running anything, with the node that it came from. */
export type Value = Primitive | Container | FunctionValue | ClassValue | Computed;

export interface Primitive {
  kind: 'primitive';
  node: t.Node;
  value: string | number | boolean | null | undefined;
}

/** An array's fields are named by their index. */
export interface Container {
  kind: 'object' | 'array';
  node: t.Node;
  fields: Map<string, Field>;
  /** It may have fields besides these. */
  open: boolean;
}

export interface Field {
  key: t.Node;
  /** As written. */
  value: Value;
  /** Other code may replace or remove it. */
  doubtful?: boolean;
}

export interface FunctionValue {
  kind: 'function';
  node: t.Function;
  frame: Frame;
}

export interface ClassValue {
  kind: 'class';
  node: t.Class;
  frame: Frame;
}

export interface Computed {
  kind: 'computed';
  node: t.Node;
  /** For a field that other code may change, its value in the source. */
  written?: Value;
  /** For a call, a `new` or a member: where it was met, so that its parts can be evaluated. */
  frame?: Frame;
}

/** One call of a function, or the file's top level. */
export interface Frame {
  owner?: t.Function;
  outer?: Frame;
  self?: Value;
  values: Map<Binding, Value>;
  /** Undefined where a spread hides which argument is which. */
  args?: Value[];
}

/** What toJson() gives for a value that only running the script can tell. */
export const UNKNOWN = Symbol('unknown');

export function computed(node: t.Node, frame?: Frame): Computed {
  return { kind: 'computed', node, frame };
}

export function primitive(node: t.Node, value: Primitive['value']): Primitive {
  return { kind: 'primitive', node, value };
}

export function emptyContainer(kind: Container['kind'], node: t.Node): Container {
  return { kind, node, fields: new Map(), open: false };
}

export function isContainer(value: Value | undefined): value is Container {
  return value?.kind === 'object' || value?.kind === 'array';
}

export function isUndefined(value: Value): boolean {
  return value.kind === 'primitive' && value.value === undefined;
}

/** `owner[key]`, computed unless it is certain. */
export function fieldOf(owner: Value, key: string): Value {
  if (!isContainer(owner)) return computed(owner.node);
  const field = owner.fields.get(key);
  if (field) return field.doubtful ? { ...computed(field.value.node), written: field.value } : field.value;
  if (owner.open) return computed(owner.node);
  if (owner.kind === 'array' && key === 'length') return primitive(owner.node, owner.fields.size);
  return key in (owner.kind === 'array' ? [] : {}) ? computed(owner.node) : primitive(owner.node, undefined);
}

/** From here on, any field of `container` may be something else. */
export function unsettle(container: Container): void {
  container.open = true;
  for (const field of container.fields.values()) field.doubtful = true;
}

/** As JSON.stringify() would see it, or UNKNOWN if any part of it is computed. */
export function toJson(root: Value): unknown {
  // Constants that each repeat the one before can describe far more data than the file holds.
  let room = LIMITS.sourceBytes;
  const convert = (value: Value): unknown => {
    room -= value.kind === 'primitive' && typeof value.value === 'string' ? value.value.length + 1 : 4;
    if (room < 0) return UNKNOWN;
    if (value.kind === 'primitive') return Object.is(value.value, -0) ? 0 : value.value;
    if (!isContainer(value)) return value.kind === 'computed' ? UNKNOWN : undefined;
    // A Standard Schema is its functions, which JSON would drop.
    if (value.open || value.fields.has('~standard')) return UNKNOWN;
    const entries: [string, unknown][] = [];
    for (const key of value.fields.keys()) {
      const json = convert(fieldOf(value, key));
      if (json === UNKNOWN) return UNKNOWN;
      entries.push([key, json]);
    }
    if (value.kind === 'array') return entries.map(([, json]) => json ?? null);
    return Object.fromEntries(entries.filter(([, json]) => json !== undefined));
  };
  return convert(root);
}

/** Those of the named fields that are certain, and whether all of them are. */
export function pick(owner: Value, keys: string[]): { known: Record<string, unknown>; complete: boolean } {
  const entries = keys.map((key) => [key, toJson(fieldOf(owner, key))] as const);
  const known = entries.filter(([, json]) => json !== UNKNOWN);
  return { known: Object.fromEntries(known), complete: known.length === keys.length };
}

export function stringIn(value: Value | undefined): string | undefined {
  return value?.kind === 'primitive' && typeof value.value === 'string' ? value.value : undefined;
}

export function isAbsent(value: Value): boolean {
  return value.kind === 'primitive' && value.value == null;
}

/** The key that holds `name`, else the owner itself. */
export function keyOf(owner: Value, name: string): t.Node {
  return (isContainer(owner) && owner.fields.get(name)?.key) || owner.node;
}

/** Each field that JSON would keep. One that other code may change is computed. */
export function entriesOf(owner: Value): { name: string; key: t.Node; value: Value }[] {
  if (!isContainer(owner)) return [];
  return [...owner.fields]
    .map(([name, { key }]) => ({ name, key, value: fieldOf(owner, name) }))
    .filter(({ value }) => owner.kind === 'array' || (!isUndefined(value) && value.kind !== 'function'));
}

/** A field as it is written, even if other code may change it: a good guess serves completion best. */
export function written(owner: Value | undefined, name: string): Value | undefined {
  return isContainer(owner) ? owner.fields.get(name)?.value : undefined;
}

/** The same guess for what fieldOf() gave. */
export function asWritten(value: Value | undefined): Value | undefined {
  return value?.kind === 'computed' ? value.written : value;
}

export function unlessAbsent(value: Value): Value | undefined {
  return isAbsent(value) ? undefined : value;
}
