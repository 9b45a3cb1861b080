import { spanOf, type Span } from '../../authoring/findings';
import type { Shape } from '../../authoring/shapes';
import { LIMITS } from '../../base/limits';
import { mayBeScript } from '../../formats/recognise';
import { isContainer, stringIn, written } from '../../syntax/value';
import { CURSOR, repairAtCursor, tokenAt, type Token } from '../repair';
import { metadataFieldsIn, type MetadataField } from './metadata-fields';

/** Replaces its span by its snippet. */
export interface Completion extends Span {
  label: string;
  kind: 'property' | 'value';
  snippet: string;
  /** Markdown, of Toolcrib's own. */
  doc?: string;
  /** Whether the snippet leaves the cursor where there is more to offer. */
  continues: boolean;
}

type Values = [value: string, doc?: string][];

const literally = (text: string) => text.replace(/[$}\\]/g, '\\$&');

function quoteOf(text: string): string {
  return text.split('"').length > text.split("'").length ? '"' : "'";
}

function fieldsFor({ owner, ownerShape }: MetadataField, text: string, token: Token): Completion[] {
  const quote = token.quote ?? quoteOf(text);
  const end = token.end + (token.quote && token.closed ? 1 : 0);
  const hasValue = /^\s*:/.test(text.slice(end));
  return Object.entries(ownerShape.fields?.() ?? {})
    .filter(([name]) => !owner.fields.has(name))
    .map(([name, { doc, fill = '$0', values, names, refersTo }]) => ({
      label: name,
      kind: 'property',
      start: token.start,
      end,
      snippet: `${literally(name)}${token.quote ?? ''}${hasValue ? '' : `: ${fill.replaceAll("'", quote)}`}`,
      doc,
      continues: !hasValue && !!(values ?? names ?? refersTo),
    }));
}

function referable({ names, refersTo }: Shape, { outer }: MetadataField): readonly string[] {
  if (names) return names;
  const properties = refersTo === 'property' ? written(outer?.owner, 'properties') : undefined;
  return isContainer(properties) ? [...properties.fields.keys()] : [];
}

function valuesFor(values: Values, { owner }: MetadataField, text: string, token: Token): Completion[] {
  const quote = token.quote ?? quoteOf(text);
  const [opening, closing] = [token.quote ? '' : quote, token.quote && token.closed ? '' : quote];
  const taken = owner.kind === 'array' ? [...owner.fields.values()].map(({ value }) => stringIn(value)) : [];
  return values
    .filter(([value]) => !taken.includes(value))
    .map(([value, doc]) => {
      const escaped = value.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`);
      const snippet = literally(opening + escaped + closing);
      return { ...spanOf(token), label: value, kind: 'value', snippet, doc, continues: false };
    });
}

/** What can be written at `offset` of a script's metadata. Nothing, anywhere else. */
export function completionsAt(file: string, text: string, offset: number): Completion[] {
  const token = text.length <= LIMITS.sourceBytes && mayBeScript(file, text) && tokenAt(text, offset);
  const reading = token && repairAtCursor(file, text, token);
  if (!token || !reading) return [];
  for (const place of metadataFieldsIn(reading.outlines)) {
    if (place.name === CURSOR) return fieldsFor(place, text, token);
    if (stringIn(place.value) !== CURSOR || !place.shape) continue;
    const names = referable(place.shape, place).map((name): Values[number] => [name]);
    return valuesFor([...Object.entries(place.shape.values ?? {}), ...names], place, text, token);
  }
  return [];
}
