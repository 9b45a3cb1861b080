import { isRecord } from '../base/json';

/** MCP's content blocks, as far as Toolcrib reads them. */
export type ContentBlock =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource_link'; uri: string; name: string; description?: string }
  | { type: 'resource'; resource: { uri: string; mimeType?: string; text?: string; blob?: string } };

/** A result that is written the way MCP writes one. */
export interface Content {
  blocks: ContentBlock[];
  /** Its other fields, apart from MCP's own. */
  rest: Record<string, unknown>;
}

const COMMON = ['type', 'annotations', '_meta'];
const FIELDS = new Map<unknown, { texts: string[]; more?: string[] }>([
  ['text', { texts: ['text'] }],
  ['image', { texts: ['data', 'mimeType'] }],
  ['audio', { texts: ['data', 'mimeType'] }],
  ['resource_link', { texts: ['uri', 'name'], more: ['title', 'description', 'mimeType', 'size', 'icons'] }],
  ['resource', { texts: [], more: ['resource'] }],
]);

/** A script may put a Buffer where MCP wants base64. */
function withBase64(holder: Record<string, unknown>, key: string): Record<string, unknown> {
  const bytes = holder[key];
  return isRecord(bytes) && bytes.type === 'Buffer' ? { ...holder, [key]: bytes.base64 } : holder;
}

/** @param isBare nothing around it says that it is content, so one more field makes it plain data */
function blockIn(value: unknown, isBare: boolean): ContentBlock | undefined {
  if (!isRecord(value) || !FIELDS.has(value.type)) return undefined;
  const { texts, more = [] } = FIELDS.get(value.type)!;
  const block = withBase64(value, 'data');
  if (texts.some((key) => typeof block[key] !== 'string')) return undefined;
  if (isBare && Object.keys(block).some((key) => ![...COMMON, ...texts, ...more].includes(key)))
    return undefined;
  if (block.type !== 'resource') return block as ContentBlock;
  const resource = isRecord(block.resource) ? withBase64(block.resource, 'blob') : {};
  const isWhole = typeof resource.uri === 'string' && typeof (resource.text ?? resource.blob) === 'string';
  return isWhole ? ({ ...block, resource } as ContentBlock) : undefined;
}

/** Reads `{ content: [blocks] }`, a list of blocks, or one block. Undefined for any other value. */
export function contentIn(value: unknown): Content | undefined {
  const isResult = isRecord(value) && Array.isArray(value.content);
  const {
    content,
    structuredContent,
    isError: _isError,
    _meta,
    ...rest
  } = isResult ? value : ({ content: value } as Record<string, unknown>);
  const blocks: ContentBlock[] = [];
  for (const item of Array.isArray(content) ? content : [content]) {
    const block = blockIn(item, !isResult);
    if (!block) return undefined;
    blocks.push(block);
  }
  return blocks.length > 0 || structuredContent !== undefined ? { blocks, rest } : undefined;
}
