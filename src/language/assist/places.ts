import type { Outline } from '../../script/read';
import { isContainer, type Container, type Field, type Value } from '../../script/syntax/value';
import { rootsOf } from './metadata-shapes';
import type { Shape } from './shapes';

/** One field or item of a script's metadata. */
export interface Place extends Field {
  name: string;
  /** Missing for a field that means nothing to Toolcrib. */
  shape?: Shape;
  owner: Container;
  ownerShape: Shape;
  outer?: Place;
}

/** Every place, the outermost first. Constants are followed to where they are written. */
export function* placesIn(outline: Outline): Generator<Place> {
  const queue: [Value, Shape, Place?][] = rootsOf(outline);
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
