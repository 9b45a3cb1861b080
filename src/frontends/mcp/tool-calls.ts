import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestSchema,
  RequestSchema,
  type CallToolRequest,
  type CallToolResult,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { failure, type Progress } from '../../model/outcome';
import { failureResult, withinLimit } from './results';
import type { ToolProvider } from './tool-provider';

// Small enough to leave the script's own steps their numbers.
const LEAST_STEP = 1 / 1024;

/**
 * Some clients send `null` for no arguments. The SDK's server checks the rest itself and answers "invalid params",
 * whereas a mismatch with this schema would be an "internal error".
 */
export const ToolCallSchema = CallToolRequestSchema.extend({
  params: RequestSchema.shape.params.transform(
    (params) => ({ ...params, arguments: params?.arguments ?? undefined }) as CallToolRequest['params'],
  ),
});

/** Handles `tools/call`. Every failure becomes a result, which the model sees, and not a protocol error. */
export async function handleToolCall(
  provider: ToolProvider,
  { params }: CallToolRequest,
  { signal, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
  client?: string,
): Promise<CallToolResult> {
  let progressToken = params._meta?.progressToken;
  let progress = -LEAST_STEP;
  const onProgress = ({ step = -1, total, message }: Progress) => {
    if (progressToken === undefined) return;
    // The protocol wants a number that grows with every notification. An install or a script may give none.
    progress = step > progress ? step : progress + LEAST_STEP;
    void sendNotification({
      method: 'notifications/progress',
      params: { progressToken, progress, total: total && Math.max(total, progress), message },
    });
  };
  try {
    return withinLimit(
      await provider.callTool(params.name, params.arguments ?? {}, { signal, onProgress, client }),
    );
  } catch (thrown) {
    return failureResult(failure(thrown));
  } finally {
    // No progress may follow the result.
    progressToken = undefined;
  }
}
