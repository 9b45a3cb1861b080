import { LIMITS } from '../../base/limits';
import { isBuiltinDependency, splitDependency } from '../../formats/declarations';
import type { Outline } from '../../formats/read';
import { mayBeScript } from '../../formats/recognise';
import { entryOf, spanOf, textIn, touches, tryOutline, type Span } from './parts';
import { metadataFieldsIn, type MetadataField } from './metadata-fields';

/** Either `doc`, which is Markdown of Toolcrib's own, or a declared package, for the caller to look up. */
export type Explanation = Span & ({ doc: string } | { dependency: string; isBuiltin: boolean });

function outlineIn(file: string, text: string): Outline | undefined {
  if (text.length > LIMITS.sourceBytes || !mayBeScript(file, text)) return undefined;
  return tryOutline(file, text)?.outline;
}

function explain({ name, key, value, shape, owner }: MetadataField, offset: number): Explanation | undefined {
  const isOnKey = owner.kind === 'object' && touches(spanOf(key), offset);
  const text = touches(spanOf(value.node), offset) ? textIn(value) : undefined;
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
  const outline = outlineIn(file, text);
  for (const place of outline ? metadataFieldsIn(outline) : []) {
    const explanation = explain(place, offset);
    if (explanation) return explanation;
  }
  return undefined;
}

/** Where `offset` is in `funcName`'s value: that value, and the name of its function. */
export function functionNamedAt(
  file: string,
  text: string,
  offset: number,
): { from: Span; to: Span } | undefined {
  const outline = outlineIn(file, text);
  const found = outline && entryOf(outline);
  if (!found?.reference || !touches(found.reference, offset)) return undefined;
  return { from: found.reference, to: spanOf(found.entry.id) };
}
