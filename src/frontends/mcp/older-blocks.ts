import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';

/** The revision that brought each. Revisions are dates, so they compare as text. */
const SINCE = { audio: '2025-03-26', link: '2025-06-18' };

function blockFor(revision: string, block: ContentBlock, at: number): ContentBlock {
  if (block.type === 'audio' && revision < SINCE.audio) {
    const { data: blob, mimeType, annotations } = block;
    return { type: 'resource', resource: { uri: `audio://result/${at}`, mimeType, blob }, annotations };
  }
  if (block.type === 'resource_link' && revision < SINCE.link) {
    const { name, uri, description, annotations } = block;
    return { type: 'text', text: `${name}: ${uri}${description ? `\n${description}` : ''}`, annotations };
  }
  return block;
}

/** A client refuses a whole result over one block that its revision does not have. */
export function resultForRevision(result: CallToolResult, revision: string | undefined): CallToolResult {
  if (!revision || revision >= SINCE.link) return result;
  return { ...result, content: result.content.map((block, at) => blockFor(revision, block, at)) };
}
