// Where in a file's text its breaking changes are. Nothing here runs a script.
import { spanOf, type Span } from '../../authoring/findings';
import { readSource, type Reading } from '../../formats/read';
import type { Script } from '../../model/script';
import { isContainer, type Value } from '../../syntax/value';
import { changesBetween, type Change } from './contracts';

export interface Mark extends Span {
  message: string;
}

/** The key of the innermost property on the way that is written in this file. */
function spanWithin(schema: Value, [step, ...rest]: readonly string[], text: string): Span | undefined {
  if (step === undefined) return undefined;
  if (!isContainer(schema)) {
    // A library's schema is a chain of calls, in which a property is still a key.
    const { start, end } = spanOf(schema.node);
    const key = [...text.slice(start, end).matchAll(/([\w$-]+)['"]?\s*:/g)].find(([, name]) => name === step);
    return key && { start: start + key.index, end: start + key.index + step.length };
  }
  const properties = schema.fields.get('properties')?.value ?? schema;
  const field = step.startsWith('[')
    ? schema.fields.get('items')
    : isContainer(properties)
      ? properties.fields.get(step)
      : undefined;
  return field && (spanWithin(field.value, rest, text) ?? spanOf(field.key));
}

export function markOf({ tool, message, script, place }: Change, { outlines, text }: Reading): Mark {
  const outline = outlines.find((one) => one.script.export === script?.export) ?? outlines[0];
  const schema = place && outline?.schemas[place.side];
  const naming = outline && isContainer(outline.naming) ? outline.naming.fields : undefined;
  const node = (schema ?? naming?.get('id')?.value ?? naming?.get('name')?.value ?? outline?.naming)?.node;
  const { start, end } =
    (schema && spanWithin(schema, place.at, text)) ?? (node ? spanOf(node) : { start: 0, end: 0 });
  const lineEnd = start + text.slice(start, end).search(/[\r\n]|$/);
  return { start, end: lineEnd, message: `${tool}: ${message}` };
}

const isPlain = ({ computed, error }: Script) => !error && computed.every((part) => part === 'dependencies');

/** The breaks that two versions of a file show by their syntax. `elsewhere` has the names of other files' scripts. */
export function breakingEdits(
  file: string,
  committed: string,
  text: string,
  elsewhere: ReadonlySet<string>,
): Mark[] {
  const [old, now] = [readSource(file, committed), readSource(file, text)];
  if (old.error || now.error) return [];
  const doubtful = [...old.scripts, ...now.scripts]
    .filter((script) => !isPlain(script))
    .map((script) => script.export);
  const plain = ({ scripts }: Reading) =>
    scripts.filter((script) => !doubtful.includes(script.export) && !elsewhere.has(script.name));
  return changesBetween(plain(old), plain(now))
    .filter(({ breaking }) => breaking)
    .map((change) => markOf(change, now));
}
