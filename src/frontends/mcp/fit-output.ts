import { MIB } from '../../base/limits';
import type { McpContent } from '../../sessions/results';
import { MCP_LIMITS } from './limits';

/** Left for the labels, notes and denials that are added afterwards. */
const SPARE_BYTES = 64 * 1024;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
const isStream = ({ description }: McpContent): boolean =>
  description === 'stdout' || description === 'stderr';

function cutTo(text: string, room: number): string {
  let kept = text;
  // In JSON a character takes from one to six bytes, so one estimate may not be enough.
  for (let bytes = bytesOf(kept); bytes > room; bytes = bytesOf(kept))
    kept = kept.slice(0, Math.floor((0.95 * kept.length * room) / bytes));
  if (kept === text) return text;
  const note = `[The rest was dropped: an answer may have ${MCP_LIMITS.resultBytes / MIB} MiB]`;
  return `${kept.replace(/\p{Cs}$/u, '')}\n${note}`;
}

/** Cuts what a command or a cell printed, so that the agent still gets its exit code, images and notices. */
export function fitOutput(content: McpContent[]): McpContent[] {
  const streams = content.filter(isStream);
  const limit = MCP_LIMITS.resultBytes - SPARE_BYTES;
  if (streams.length === 0 || bytesOf(content) <= limit) return content;
  const room = Math.floor((limit - bytesOf(content.filter((item) => !isStream(item)))) / streams.length);
  if (room < SPARE_BYTES) return content;
  return content.map((item) => (isStream(item) ? { ...item, text: cutTo(item.text ?? '', room) } : item));
}
