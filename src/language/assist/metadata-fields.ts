import type { Outline } from '../../authoring/rule-context';
import type { Shape } from '../../authoring/shapes';
import { isContainer, type Container, type Field, type Value } from '../../syntax/value';

/** One field or item of a script's metadata. */
export interface MetadataField extends Field {
  name: string;
  /** Missing for a field that means nothing to Toolcrib. */
  shape?: Shape;
  owner: Container;
  ownerShape: Shape;
  outer?: MetadataField;
}

/** Every field, the outermost first. Constants are followed to where they are written. */
export function* metadataFieldsIn(outlines: Outline[]): Generator<MetadataField> {
  const queue: [Value, Shape, MetadataField?][] = outlines.flatMap((outline) => outline.shapes());
  const seen = new Set<Value>();
  for (const [owner, ownerShape, outer] of queue) {
    if (!isContainer(owner) || seen.has(owner)) continue;
    seen.add(owner);
    const fields = owner.kind === 'object' ? ownerShape.fields?.() : undefined;
    for (const [name, field] of owner.fields) {
      const shape = !fields ? ownerShape.each : Object.hasOwn(fields, name) ? fields[name] : undefined;
      const found = { ...field, name, shape, owner, ownerShape, outer };
      yield found;
      if (shape) queue.push([field.value, shape, found]);
    }
  }
}
