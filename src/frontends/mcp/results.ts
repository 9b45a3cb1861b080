import { isSpecType, type CallToolResult, type ContentBlock } from '@modelcontextprotocol/server';
import { ToolcribError } from '../../base/errors';
import { isRecord } from '../../base/json';
import { MIB } from '../../base/limits';
import { formatOf } from '../../formats';
import { contentIn } from '../../model/content';
import type { Denial, Failure, Outcome } from '../../model/outcome';
import type { Script } from '../../model/script';
import type { Advertised } from '../../schema/agents/advertised';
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

/** The blocks that a value holds, and its other fields as JSON: some clients show a model nothing but blocks. */
function blocksIn(value: unknown): ContentBlock[] | undefined {
  const { blocks, rest = {} } = contentIn(value) ?? {};
  if (!blocks?.every(isSpecType.ContentBlock)) return undefined;
  return [...blocks, ...(Object.keys(rest).length > 0 ? [text(textOf(rest))] : [])];
}

/** A value that is an MCP result names its structured content itself, unless the output schema is of the whole. */
function structuredIn(value: Record<string, unknown>, output?: Advertised): Record<string, unknown> {
  const { structuredContent } = value;
  const isWhole = ['content', 'structuredContent'].some((name) => name in (output?.schema.properties ?? {}));
  return isRecord(structuredContent) && !isWhole ? structuredContent : value;
}

export function denialLines(denied: Denial[] = []): string[] {
  const list = denied.slice(0, 10).map(({ permission, target }) => `${permission} ${target}`);
  return list.length > 0 ? [`The sandbox refused: ${list.join(', ')}. Only the user can allow that.`] : [];
}

export function failureResult({ error, denied, value }: Failure): CallToolResult {
  const { code, scriptCode, message, problems = [], location, hint } = error;
  const notInMessage = problems.filter((problem) => !message.includes(problem.message));
  const blocks = blocksIn(value)?.filter((block) => block.type !== 'text' || !message.includes(block.text));
  const lines = [
    `${scriptCode ? `${code} (${scriptCode})` : code}: ${message}`,
    ...notInMessage.map((problem) => `- ${problem.path ? `${problem.path}: ` : ''}${problem.message}`),
    ...(location ? [`At ${location.file}:${location.line}:${location.column}`] : []),
    ...denialLines(denied),
    `Hint: ${hint}`,
    ...(value === undefined || blocks ? [] : [`It returned: ${textOf(value)}`]),
  ];
  return { isError: true, content: [text(lines.join('\n')), ...(blocks ?? [])] };
}

/** @param output how the tool's output schema was advertised, where it has one */
export function resultOf(outcome: Outcome, script?: Script, output?: Advertised): CallToolResult {
  if (!outcome.ok) return failureResult(outcome);
  if (script?.server) return serverResultOf(outcome, output);
  const { value } = outcome;
  const [image, blocks] = [imageIn(value), blocksIn(value)];
  const isMcpResult = blocks && script && formatOf(script).returnsMcpResults;
  const structured = output?.wrapped
    ? { result: value }
    : isRecord(value) && (output || !image) && (isMcpResult ? structuredIn(value, output) : value);
  const shown = blocks?.length ? blocks : [image ?? text(textOf(isMcpResult ? structured : value))];
  const content = [...shown, ...denialLines(outcome.denied).map(text)];
  return structured ? { content, structuredContent: structured } : { content };
}

/** An MCP server's result goes on as it is. */
function serverResultOf(outcome: Outcome, output?: Advertised): CallToolResult {
  const { content = [], structuredContent } = outcome.value as CallToolResult;
  const structured = output?.wrapped ? { result: structuredContent } : structuredContent;
  return {
    content: [...content, ...denialLines(outcome.denied).map(text)],
    ...(isRecord(structured) && { structuredContent: structured }),
  };
}

/** Why a result cannot be sent, if it is too large. */
export function sizeErrorOf(result: CallToolResult): ToolcribError | undefined {
  const bytes = Buffer.byteLength(JSON.stringify(result));
  if (bytes <= MCP_LIMITS.resultBytes) return undefined;
  const size = `${(bytes / MIB).toFixed(1)} MiB, over the ${MCP_LIMITS.resultBytes / MIB} MiB that an agent is sent`;
  const hint = 'Ask for less, or have the tool write a file and return its path.';
  return new ToolcribError('TOO_LARGE', `The tool ran, but its answer is ${size}.`, { hint });
}
