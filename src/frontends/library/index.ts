import type { FindingSummary } from '../../authoring/findings';
import type { Description } from '../../model/description';
import type { Outcome } from '../../model/outcome';
import type { RunOptions } from '../../model/run-options';
import type { QueryOptions, QueryResult } from '../../sql/query-types';
import type { ScriptSummary } from '../../model/script';
import { Workspace } from '../../workspace';
import { connect } from './connection';

export type { ErrorCode, ErrorInfo } from '../../base/errors';
export type { Description, DescriptionProblem, ToolDescription } from '../../model/description';
export type { Grants } from '../../model/grants';
export type { Denial, LogEntry, Outcome, Progress } from '../../model/outcome';
export type { Sandbox, ToolCallOptions, ToolInfo } from '../../sessions/backend';
export type { SessionIds } from '../../sessions/key';
export type { ConnectRequest } from '../../sessions/request';
export type { McpContent, McpResult } from '../../sessions/results';
export * from './sessions';
export type { FindingSummary, QueryOptions, QueryResult, RunOptions, ScriptSummary };

export type ConnectOptions = Pick<QueryOptions, 'db'>;
export type SqlOptions = Omit<QueryOptions, 'db'>;

/** One database, kept open. Temp tables, pragmas and an open transaction last from call to call. */
export interface SqlConnection extends AsyncDisposable {
  /** As `Crib.sql`. Calls run in the order in which they were made. It never rejects. */
  sql(text: string, options?: SqlOptions | null): Promise<Outcome<QueryResult[]>>;
  /** Cancels the calls under way, and rolls back an open transaction. */
  close(): Promise<void>;
}

export interface OpenOptions {
  /** Where packages, grants, variables and script data are kept. TOOLCRIB_HOME or ~/.toolcrib by default. */
  home?: string;
}

/** For every call. A variable in `env` reaches only the tools that declare it. */
export interface ToolsOptions extends Omit<RunOptions, 'signal'> {
  /** False keeps the calls out of the call log. */
  callLog?: boolean;
}

/** A tool in the form that agent frameworks take. */
export interface AgentTool {
  name: string;
  description: string;
  /** JSON Schema. */
  inputSchema: { type: 'object'; properties: Record<string, object>; required?: string[] };
  /**
   * Runs it in the sandbox, and gives its value. A failure rejects with an error that has a `code`, and a message
   * for the model. An `abortSignal` or a `signal` in `call` cancels it.
   */
  execute(this: void, input?: unknown, call?: unknown): Promise<unknown>;
}

export interface Crib extends AsyncDisposable {
  list(): Promise<ScriptSummary[]>;
  /** These tools, or all, loaded in the sandbox where their syntax does not tell. A file means all its tools. */
  describe(targets?: string | readonly string[] | null): Promise<Description>;
  /** The findings in these files and folders, or in the whole workspace. It runs nothing. */
  check(paths?: readonly string[] | null): Promise<FindingSummary[]>;
  /** `target` is a name, `@tool://name` or a file. A script's failure is an Outcome, never a rejection. */
  run(target: string, params?: unknown, options?: RunOptions | null): Promise<Outcome>;
  /** The workspace's tools, for an agent of your own. A broken one is left out, with a warning. */
  tools(options?: ToolsOptions | null): Promise<AgentTool[]>;
  /** Runs SQL with the workspace's UDFs. The value has one result for each statement. */
  sql(text: string, options?: QueryOptions | null): Promise<Outcome<QueryResult[]>>;
  /** A lasting connection to a database file, or without `db` to one in memory. Its first call opens it. */
  connect(options?: ConnectOptions | null): SqlConnection;
  /** Ends every child. */
  close(): Promise<void>;
}

/** Opens a folder of scripts. Rejects with the code NOT_FOUND where there is no such folder. */
export async function openWorkspace(folder: string, opening?: OpenOptions | null): Promise<Crib> {
  const workspace = new Workspace({
    root: folder,
    home: opening?.home,
    onWarning: (message) => process.emitWarning(message),
  });
  workspace.checkRoot();
  return {
    list: () => workspace.list(),
    describe: (targets) => workspace.describeTools([targets ?? []].flat()),
    run(target, params, options) {
      const { allow, env, timeoutMs, memoryMiB, dryRun, signal, onProgress, onLog } = options ?? {};
      // Only the public options: the others would reach into the engine.
      const known = { allow, env, timeoutMs, memoryMiB, dryRun, signal, onProgress, onLog };
      return workspace.run(target, params, known);
    },
    async check(paths) {
      const { Checker } = await import('../../language/check');
      const { summaryOf } = await import('../../authoring/findings');
      return (await new Checker(workspace).check(paths ?? undefined)).map(summaryOf);
    },
    tools: async (options) => (await import('./tools')).agentTools(workspace, options ?? {}),
    sql: (text, options) => workspace.query(text, options ?? {}),
    connect: (options) => connect(workspace, options ?? {}),
    close: () => workspace.close(),
    [Symbol.asyncDispose]: () => workspace.close(),
  };
}
