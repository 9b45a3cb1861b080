import { isRecord, type Steps } from '../../../../base/json';
import { pathText } from '../../../../base/json-pointer';
import { own } from '../form/shape';

export interface Table {
  /** Where in the result its rows are. */
  path: string;
  columns: string[];
  rows: unknown[];
}

interface Picture {
  path: string;
  url: string;
}

const SEARCH = { depth: 4, breadth: 100, pictures: 20, columns: 50 };
// How each format's first bytes look in base64.
const SIGNATURES = {
  png: /^iVBORw0KGgo/,
  jpeg: /^\/9j\/[\w+/]{20}/,
  gif: /^R0lGOD[dl]h/,
  webp: /^UklGR.{6}XRUJQ/,
};

/** The value and what it holds, shallowest first, within bounds. */
function partsOf(value: unknown): [Steps, unknown][] {
  const parts: [Steps, unknown][] = [[[], value]];
  for (const [path, part] of parts) {
    if (
      typeof part !== 'object' ||
      part === null ||
      path.length >= SEARCH.depth ||
      parts.length > SEARCH.breadth ** 2
    )
      continue;
    const entries = Array.isArray(part)
      ? [...part.slice(0, SEARCH.breadth).entries()]
      : Object.entries(part).slice(0, SEARCH.breadth);
    for (const [key, item] of entries) parts.push([[...path, key], item]);
  }
  return parts;
}

/** The shallowest list of objects or of lists. */
export function tableIn(value: unknown): Table | undefined {
  for (const [path, rows] of partsOf(value)) {
    if (!Array.isArray(rows) || rows.length === 0 || !(rows.every(isRecord) || rows.every(Array.isArray)))
      continue;
    const columns = new Set<string>();
    for (const row of rows as object[])
      for (const key of Object.keys(row)) if (columns.size < SEARCH.columns) columns.add(key);
    if (columns.size > 0) return { path: pathText(path), columns: [...columns], rows };
  }
  return undefined;
}

function pictureUrl(text: string): string | undefined {
  const start = text.slice(0, 300);
  if (/^data:image\/[\w+.-]+[;,]/.test(start)) return text;
  // In an <img>, an SVG runs no script and loads nothing.
  if (/^\s*(<\?xml[^>]*>\s*)?<svg\s[^>]*xmlns/.test(start))
    return `data:image/svg+xml,${encodeURIComponent(text.trim().replace(/\p{Surrogate}/gu, '\ufffd'))}`;
  const format = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
  return format && `data:image/${format};base64,${text}`;
}

/** Data URLs, SVG text, and base64 by its first bytes, which covers Buffers and MCP image content. */
export function picturesIn(value: unknown): Picture[] {
  const pictures = partsOf(value).flatMap(([path, part]) => {
    const url = typeof part === 'string' && pictureUrl(part);
    return url ? [{ path: pathText(path), url }] : [];
  });
  return pictures.slice(0, SEARCH.pictures);
}

/** A text as it is, the texts of MCP content, or else JSON. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  const content = own(value, 'content');
  const texts = Array.isArray(content) ? content.map((part) => own(part, 'text')) : [];
  return texts.length > 0 && texts.every((text) => typeof text === 'string')
    ? texts.join('\n')
    : JSON.stringify(value, null, 2);
}
