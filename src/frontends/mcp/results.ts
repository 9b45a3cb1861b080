import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { ToolcribError } from '../../base/errors';
import { isRecord } from '../../base/json';
import { MIB } from '../../base/limits';
import { failure, type Denial, type Failure, type Outcome } from '../../model/outcome';
import { MCP_LIMITS } from './limits';

/** How each kind of image begins, in base64. */
const IMAGE_TYPES = [
  [/^iVBORw0KGg/, 'image/png'],
  [/^\/9j\//, 'image/jpeg'],
  [/^R0lGOD/, 'image/gif'],
  [/^UklGR.{5}[BRhx]XRUJQ/, 'image/webp'],
] as const;

export const text = (content: string): ContentBlock => ({ type: 'text', text: content });
const textOf = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

function imageIn(value: unknown): ContentBlock | undefined {
  const data = isRecord(value) && value.type === 'Buffer' && value.base64;
  if (typeof data !== 'string') return undefined;
  const mimeType = IMAGE_TYPES.find(([start]) => start.test(data))?.[1];
  return mimeType && { type: 'image', mimeType, data: Buffer.from(data, 'base64').toString('base64') };
}

export function denialLines(denied: Denial[] = []): string[] {
  const list = denied.slice(0, 10).map(({ permission, target }) => `${permission} ${target}`);
  return list.length > 0 ? [`The sandbox refused: ${list.join(', ')}. Only the user can allow that.`] : [];
}

export function failureResult({ error, denied, value }: Failure): CallToolResult {
  const { code, scriptCode, message, problems = [], location, hint } = error;
  const notInMessage = problems.filter((problem) => !message.includes(problem.message));
  const lines = [
    `${scriptCode ? `${code} (${scriptCode})` : code}: ${message}`,
    ...notInMessage.map((problem) => `- ${problem.path ? `${problem.path}: ` : ''}${problem.message}`),
    ...(location ? [`At ${location.file}:${location.line}:${location.column}`] : []),
    ...denialLines(denied),
    `Hint: ${hint}`,
    ...(value === undefined ? [] : [`It returned: ${textOf(value)}`]),
  ];
  return { isError: true, content: [text(lines.join('\n'))] };
}

/** @param output how the tool's output schema was advertised, where it has one */
export function resultOf(outcome: Outcome, output?: { wrapped: boolean }): CallToolResult {
  if (!outcome.ok) return failureResult(outcome);
  const { value } = outcome;
  const image = imageIn(value);
  const structured = output?.wrapped ? { result: value } : isRecord(value) && (output || !image) && value;
  const content = [image ?? text(textOf(value)), ...denialLines(outcome.denied).map(text)];
  return structured ? { content, structuredContent: structured } : { content };
}

export function withinLimit(result: CallToolResult): CallToolResult {
  const bytes = Buffer.byteLength(JSON.stringify(result));
  if (bytes <= MCP_LIMITS.resultBytes) return result;
  const size = `${(bytes / MIB).toFixed(1)} MiB, over the ${MCP_LIMITS.resultBytes / MIB} MiB that an agent is sent`;
  const hint = 'Ask for less, or have the tool write a file and return its path.';
  return failureResult(
    failure(new ToolcribError('TOO_LARGE', `The tool ran, but its answer is ${size}.`, { hint })),
  );
}
