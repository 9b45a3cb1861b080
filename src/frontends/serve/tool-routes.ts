import { failure, type LogEntry, type Outcome } from '../../model/outcome';
import type { ToolInfo } from '../../sessions/backend';
import { withNotice } from '../../sessions/outcome';
import { TIMEOUT_HEADER, WIRE_HEADER, WIRE_VERSION } from '../../sessions/remote/wire';
import type { OutcomeReply, Reply } from '../../sessions/remote/wire';
import { errorText, isMcpResult, textResult, type McpResult } from '../../sessions/results';
import { GENERIC_TOOLS } from '../../sessions/types/base';
import { LogTail } from '../../store/log-tail';
import { Arguments } from './arguments';
import { asProgram } from './mcp-bridge/config';
import { explained, sandboxIn, type RouteRequest, type Route } from './route';

function entryOf({ name, description, inputSchema }: ToolInfo): [string, object] {
  const parameters = { type: 'object', properties: {}, required: [], ...inputSchema };
  return [name, { name, json_schema: { type: 'function', function: { name, description, parameters } } }];
}

async function listTools(call: RouteRequest): Promise<Reply> {
  const groups = await sandboxIn(call).toolsByGroup();
  const only = call.args.text('tool_type', '');
  const names = only ? [only] : [...groups.keys()];
  const listOf = (group: string): object => Object.fromEntries((groups.get(group) ?? []).map(entryOf));
  return { data: Object.fromEntries(names.map((group) => [group, listOf(group)])) };
}

export function resultOf(outcome: Outcome, isBuiltIn: boolean): McpResult {
  const { value } = outcome;
  if (isBuiltIn && isMcpResult(value)) {
    const { raised: _raised, ...result } = value;
    return result;
  }
  if (outcome.ok) return textResult(typeof value === 'string' ? value : JSON.stringify(value ?? null));
  return textResult(errorText(outcome.error), true);
}

/** For AgentScope's client: an MCP result, whatever the tool. */
async function callForResult(call: RouteRequest): Promise<McpResult> {
  const { args, signal, timeoutMs } = call;
  const sandbox = sandboxIn(call);
  const name = args.text('tool_name');
  const given = args.object('arguments', {});
  // The protocol makes wrong names an HTTP failure for these two tools alone.
  const names = Object.keys(GENERIC_TOOLS.find((tool) => tool.name === name)?.parameters ?? {});
  if (names.length > 0) new Arguments(given).only(names);
  for (const required of names) new Arguments(given).text(required);

  const isBuiltIn = await sandbox.givesMcpResult(name);
  const outcome = await sandbox.callTool(name, given, { signal, timeoutMs });
  return withNotice(resultOf(outcome, isBuiltIn), outcome.notice);
}

/** For Toolcrib's client: the same Outcome as a local call. */
async function callForOutcome(call: RouteRequest): Promise<OutcomeReply> {
  const { args, signal, headers } = call;
  const name = args.text('tool_name');
  const tail = new LogTail();
  const timeoutMs = headers[TIMEOUT_HEADER] ? Number(headers[TIMEOUT_HEADER]) : call.timeoutMs;
  const onLog = call.sendLog ?? ((entry: LogEntry): void => tail.add(entry));
  const run = async () => sandboxIn(call).callTool(name, args.any('arguments'), { signal, timeoutMs, onLog });
  return { outcome: await run().catch(failure), logs: tail.logs.entries };
}

async function addServers(call: RouteRequest): Promise<Reply> {
  const sandbox = sandboxIn(call);
  const configs = new Arguments(call.args.object('server_configs')).object('mcpServers');
  const servers = Object.fromEntries(
    Object.entries(configs).map(([name, config]) => [name, asProgram(config)]),
  );
  const overwrite = call.args.flag('overwrite');
  try {
    // The sandbox checks each one, and names those that it can't start.
    await sandbox.addMcpServers(servers, overwrite);
    return { data: 'OK' };
  } catch (error) {
    call.onWarning(explained(error));
    return { data: textResult(explained(error), true) };
  }
}

/** The routes that reach into a sandbox. */
export const TOOL_ROUTES: Record<string, Route> = {
  list_tools: { takes: ['identity', 'tool_type'], answer: listTools },
  call_tool: {
    takes: ['identity', 'tool_name', 'arguments'],
    answer: async (call) => ({
      data: await (call.headers[WIRE_HEADER] === WIRE_VERSION ? callForOutcome(call) : callForResult(call)),
    }),
  },
  add_mcp_servers: { takes: ['identity', 'server_configs', 'overwrite'], answer: addServers },
};
