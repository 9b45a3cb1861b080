import type * as t from '@babel/types';
import type { EidosOutline } from '../formats/eidos/read';
import { isSchemaEnvelope } from '../formats/promptx/metadata';
import type { Outline } from '../formats/read';
import type { Script } from '../model/script';
import type { SyntaxIndex } from '../syntax/syntax-index';
import { fieldOf, isContainer, isUndefined, type Value } from '../syntax/value';
import type { Finding, Fix, RuleCode, Severity, Span } from './findings';
import type { Writer } from './writer';

/** What a rule may ask about the world outside the file. */
export interface WorkspaceInfo {
  root: string;
  /** The other scripts that have this one's name. */
  namesakesOf(script: Script): Script[];
  /** The folder whose node_modules has the script's own packages, once they are installed. */
  toolboxOf(script: Script): string | undefined;
}

/** A finding, before it has lines and columns. */
export interface Fault {
  code: RuleCode;
  at: t.Node | Span;
  message: string;
  severity?: Severity;
  related?: Finding['related'];
  /** Undefined stands for a fix that cannot be written here. */
  fixes?: (Fix | undefined)[];
}

/** The script that the rules look at. */
export interface RuleContext {
  text: string;
  script: Script;
  outline: Outline;
  index: SyntaxIndex;
  surroundings: WorkspaceInfo;
  write: Writer;
  report(fault: Fault): void;
}

export type Rule = (subject: RuleContext) => void;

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

/** The schemas that the script has. */
export function schemasOf({
  outline,
  script,
}: RuleContext): Partial<Record<'input' | 'output' | 'environment', Value>> {
  const present = (value: Value | undefined) => (value && !isAbsent(value) ? value : undefined);
  if (outline.format === 'eidos') {
    const section = script.kind === 'tool' ? outline.section : undefined;
    return {
      input: present(section && fieldOf(section, 'inputJSONSchema')),
      output: present(section && fieldOf(section, 'outputJSONSchema')),
      environment: present(fieldOf(outline.meta, 'environment')),
    };
  }
  const { schema } = outline.parts;
  if (schema.kind !== 'object') return { input: present(schema) };
  const isEnvelope = isSchemaEnvelope((key) => schema.fields.has(key));
  return {
    input: present(isEnvelope ? fieldOf(schema, 'parameters') : schema),
    environment: present(fieldOf(schema, 'environment')),
  };
}

export function namedFunctionOf({
  meta,
  functions,
}: EidosOutline): EidosOutline['functions'][number] | undefined {
  const funcName = stringIn(fieldOf(meta, 'funcName'));
  return functions.find(({ name }) => name === funcName);
}

/** The function that a call runs, where it is written in this file. */
export function entryOf(outline: Outline): t.Function | undefined {
  if (outline.format === 'eidos') return namedFunctionOf(outline)?.node;
  const execute = fieldOf(outline.tool, 'execute');
  return execute.kind === 'function' ? execute.node : undefined;
}

export function contains(outer: t.Node, inner: t.Node | Span): boolean {
  return outer.start! <= inner.start! && inner.end! <= outer.end!;
}
