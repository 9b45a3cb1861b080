import { ToolcribError, type ErrorInfo } from '../base/errors';
import { isRecord } from '../base/json';
import { elapsedSince, failure, type Outcome } from '../model/outcome';

export interface McpContent {
  type: string;
  text?: string;
  /** An image, in base64. */
  data?: string;
  mimeType?: string;
  /** `stdout`, `stderr` or `returncode`, from the shell and Python. */
  description?: string;
}

export interface McpResult {
  content: McpContent[];
  isError: boolean;
  /** A cell ended in an exception. */
  raised?: true;
}

export function isMcpResult(value: unknown): value is McpResult {
  return isRecord(value) && Array.isArray(value.content) && value.content.every(isRecord);
}

export function textResult(text: string, isError = false): McpResult {
  return { content: [{ type: 'text', text }], isError };
}

/** A failure as a model reads it. */
export const errorText = ({ code, message, hint }: ErrorInfo): string => `${code}: ${message}\n${hint}`;

export function textOf({ content }: McpResult): string {
  return content.flatMap(({ text }) => (typeof text === 'string' ? [text] : [])).join('\n');
}

/** Whether the work failed: for a command or a cell, by its exit code or exception and not by what it printed. */
export function hasFailed({ content, isError, raised }: McpResult): boolean {
  if (content[0]?.description !== 'stdout') return isError;
  return raised ?? content.some(({ description, text }) => description === 'returncode' && text !== '0');
}

/** A command or a cell that ran is a success, whatever it printed. Any other `isError` is TOOL_FAILED. */
export function outcomeOfResult(value: McpResult, startedAt: number): Outcome {
  const ran = value.content[0]?.description === 'stdout';
  if (ran || !value.isError) return { ok: true, value, durationMs: elapsedSince(startedAt) };
  const error = new ToolcribError('TOOL_FAILED', textOf(value).trim() || 'The tool failed.', {
    hint: 'Correct the cause and call the tool again.',
  });
  return { ...failure(error, startedAt), value };
}
