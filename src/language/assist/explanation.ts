import { spanOf, touches, type Span } from '../../authoring/findings';
import type { Outline } from '../../authoring/rule-context';
import { LIMITS } from '../../base/limits';
import { isBuiltinDependency, splitDependency } from '../../formats/declarations';
import { readSource } from '../../formats/read';
import { stringIn } from '../../syntax/value';
import { metadataFieldsIn, type MetadataField } from './metadata-fields';

/** Either `doc`, which is Markdown of Toolcrib's own, or a declared package, for the caller to look up. */
export type Explanation = Span & ({ doc: string } | { dependency: string; isBuiltin: boolean });

function outlinesIn(file: string, text: string): Outline[] {
  return text.length > LIMITS.sourceBytes ? [] : readSource(file, text).outlines;
}

function explain({ name, key, value, shape, owner }: MetadataField, offset: number): Explanation | undefined {
  const isOnKey = owner.kind === 'object' && touches(spanOf(key), offset);
  const text = touches(spanOf(value.node), offset) ? stringIn(value) : undefined;
  if (!shape || (!isOnKey && text === undefined)) return undefined;
  const span = spanOf(isOnKey ? key : value.node);
  if (shape.refersTo === 'package') {
    const dependency = owner.kind === 'object' ? name : splitDependency(text!)[0];
    return { ...span, dependency, isBuiltin: isBuiltinDependency(dependency) };
  }
  const doc = isOnKey ? shape.doc : Object.entries(shape.values ?? {}).find(([known]) => known === text)?.[1];
  return doc ? { ...span, doc } : undefined;
}

/** What the piece of metadata at `offset` means. */
export function explanationAt(file: string, text: string, offset: number): Explanation | undefined {
  for (const field of metadataFieldsIn(outlinesIn(file, text))) {
    const explanation = explain(field, offset);
    if (explanation) return explanation;
  }
  return undefined;
}

/** The reference to a function that `offset` is in, such as the value of `funcName`. */
export function functionNamedAt(file: string, text: string, offset: number): Outline['entryReference'] {
  return outlinesIn(file, text)
    .map(({ entryReference }) => entryReference)
    .find((reference) => reference && touches(reference.from, offset));
}
