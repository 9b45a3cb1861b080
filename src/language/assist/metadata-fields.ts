import type { Outline } from '../../formats/read';
import { isContainer, type Container, type Field, type Value } from '../../syntax/value';
import { rootsOf } from '../../formats/promptx/assist';
import type { Shape } from '../../authoring/shapes';

/** One field or item of a script's metadata. */
export interface MetadataField extends Field {
  name: string;
  /** Missing for a field that means nothing to Toolcrib. */
  shape?: Shape;
  owner: Container;
  ownerShape: Shape;
  outer?: MetadataField;
}

/** Every place, the outermost first. Constants are followed to where they are written. */
export function* metadataFieldsIn(outline: Outline): Generator<MetadataField> {
  const queue: [Value, Shape, MetadataField?][] = rootsOf(outline);
  const seen = new Set<Value>();
  for (const [owner, ownerShape, outer] of queue) {
    if (!isContainer(owner) || seen.has(owner)) continue;
    seen.add(owner);
    const fields = owner.kind === 'object' ? ownerShape.fields?.() : undefined;
    for (const [name, field] of owner.fields) {
      const shape = !fields ? ownerShape.each : Object.hasOwn(fields, name) ? fields[name] : undefined;
      const place = { ...field, name, shape, owner, ownerShape, outer };
      yield place;
      if (shape) queue.push([field.value, shape, place]);
    }
  }
}
