import type { CallToolRequest, CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import { ToolcribError } from '../../base/errors';
import { failure, type LogEntry, type Progress } from '../../model/outcome';
import { MCP_LIMITS } from './limits';
import { failureResult } from './results';
import type { ToolProvider } from './tool-provider';

// Small enough to leave the script's own steps their numbers.
const LEAST_STEP = 1 / 1024;

const LEVELS = {
  trace: 'debug',
  debug: 'debug',
  info: 'info',
  warn: 'warning',
  error: 'error',
  fatal: 'critical',
} as const;
/** Roughly what a notification adds to a log's text. */
const ENVELOPE_BYTES = 100;

/** The calls of all of a server's clients. */
export class ToolCalls {
  private underWay = 0;

  constructor(
    private readonly provider: ToolProvider,
    private readonly mostAtOnce = Infinity,
  ) {}

  /** Handles `tools/call`. Every failure becomes a result, which the model sees, and not a protocol error. */
  async handle(
    { params }: CallToolRequest,
    { signal, notify, log }: ServerContext['mcpReq'],
    { client, mayWantLogs }: { client?: string; mayWantLogs: boolean },
  ): Promise<CallToolResult> {
    let progressToken = params._meta?.progressToken;
    let progress = -LEAST_STEP;
    const onProgress = ({ step = -1, total, message }: Progress) => {
      if (progressToken === undefined || signal.aborted) return;
      // The protocol wants a number that grows with every notification. An install or a script may give none.
      progress = step > progress ? step : progress + LEAST_STEP;
      notify({
        method: 'notifications/progress',
        params: { progressToken, progress, total: total && Math.max(total, progress), message },
      }).catch(() => (progressToken = undefined));
    };
    let logRoom = mayWantLogs ? MCP_LIMITS.unreadBytes : 0;
    const onLog = ({ level, message }: LogEntry) => {
      if (logRoom <= 0 || signal.aborted) return;
      logRoom -= message.length + ENVELOPE_BYTES;
      const text =
        logRoom > 0 ? message : "The rest of this call's logs go only to the server's standard error.";
      log(logRoom > 0 ? LEVELS[level] : 'warning', text, params.name).catch(() => (logRoom = 0));
    };
    const [args, caller] = [params.arguments ?? {}, { signal, onProgress, onLog, client }];
    try {
      if (++this.underWay > this.mostAtOnce) {
        const message = `The server already has ${this.mostAtOnce} calls under way, so this one was not made.`;
        const error = new ToolcribError('TOO_LARGE', message, { hint: 'Call again when some have ended.' });
        await this.provider.refuse(params.name, args, caller, error);
      }
      return await this.provider.callTool(params.name, args, caller);
    } catch (thrown) {
      return failureResult(failure(thrown));
    } finally {
      this.underWay--;
      // No notification may follow the result.
      [progressToken, logRoom] = [undefined, 0];
    }
  }
}
