import { LIMITS } from '../../base/limits';
import type { Outline } from '../../formats/read';
import { mayBeScript, stemOf } from '../../formats/recognise';
import { isContainer } from '../../syntax/value';
import { textIn, written, type Span } from './parts';
import { metadataFieldsIn, type MetadataField } from './metadata-fields';
import { CURSOR, outlineAround, tokenAt, type Token } from './repair';
import type { Shape } from '../../authoring/shapes';

/** Replaces its span by its snippet. */
export interface Completion extends Span {
  label: string;
  kind: 'field' | 'value';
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
    .map(([name, { doc, fill = '$0', values, refersTo }]) => ({
      label: name,
      kind: 'field',
      start: token.start,
      end,
      snippet: `${literally(name)}${token.quote ?? ''}${hasValue ? '' : `: ${fill.replaceAll("'", quote)}`}`,
      doc,
      continues: !hasValue && !!(values ?? refersTo),
    }));
}

function referable(file: string, outline: Outline, { refersTo }: Shape, { outer }: MetadataField): string[] {
  if (refersTo === 'manual') return [`@manual://${stemOf(file)}`];
  if (refersTo === 'function' && outline.format === 'eidos') {
    return outline.functions.filter(({ node, exported }) => node ?? exported).map(({ name }) => name);
  }
  const properties = refersTo === 'property' ? written(outer?.owner, 'properties') : undefined;
  return isContainer(properties) ? [...properties.fields.keys()] : [];
}

function valuesFor(values: Values, { owner }: MetadataField, text: string, token: Token): Completion[] {
  const quote = token.quote ?? quoteOf(text);
  const [opening, closing] = [token.quote ? '' : quote, token.quote && token.closed ? '' : quote];
  const taken = owner.kind === 'array' ? [...owner.fields.values()].map(({ value }) => textIn(value)) : [];
  return values
    .filter(([value]) => !taken.includes(value))
    .map(([value, doc]) => {
      const escaped = value.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`);
      const snippet = literally(opening + escaped + closing);
      return {
        label: value,
        kind: 'value',
        start: token.start,
        end: token.end,
        snippet,
        doc,
        continues: false,
      };
    });
}

/** What can be written at `offset` of a script's metadata. Nothing, anywhere else. */
export function completionsAt(file: string, text: string, offset: number): Completion[] {
  const token = text.length <= LIMITS.sourceBytes && mayBeScript(file, text) && tokenAt(text, offset);
  const outline = token && outlineAround(file, text, token);
  if (!token || !outline) return [];
  for (const place of metadataFieldsIn(outline)) {
    if (place.name === CURSOR) return fieldsFor(place, text, token);
    if (textIn(place.value) !== CURSOR || !place.shape) continue;
    const names = referable(file, outline, place.shape, place).map((name): Values[number] => [name]);
    return valuesFor([...Object.entries(place.shape.values ?? {}), ...names], place, text, token);
  }
  return [];
}
