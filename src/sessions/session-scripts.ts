import type { Resolved } from '../catalog/catalog';
import { kindOf } from '../kinds';
import { NO_GRANTS } from '../model/grants';
import type { Denial, Outcome } from '../model/outcome';
import type { CallOptions, Scope } from '../run/call';
import { scriptId, type Script } from '../model/script';
import { makePrivateFolder } from '../store/disk';
import { folderName } from '../store/names';
import { isWholeServer } from '../model/server';
import type { ToolCallOptions, ToolInfo } from './backend';
import type { SessionEngine, SessionEnvironment } from './session-environment';
import { typeOfTool } from './types';

const ANY_OBJECT = { type: 'object', properties: {} };

/** The workspace's tool of this name, if there is one. Never by path: that would run any file on the disk. */
export async function findWorkspaceTool(
  { catalog }: SessionEngine,
  name: string,
): Promise<Resolved | undefined> {
  const resolved = await catalog?.resolve(`@tool://${name}`).catch((error: { code?: string }) => {
    if (error.code !== 'NOT_FOUND') throw error;
  });
  return resolved && kindOf(resolved.script).forAgents ? resolved : undefined;
}

/** The workspace's tools as one session has them: in its folder, with its network and its own storage. */
export class SessionScripts {
  private readonly engine: SessionEngine;
  private readonly scope: Scope;

  constructor(private readonly environment: SessionEnvironment) {
    this.engine = environment.engine;
    this.scope = {
      id: environment.folder.path,
      grants: { ...NO_GRANTS, net: environment.net },
      policy: environment.policy,
      foldersOf({ name, file, server }) {
        const inner = (part: string) =>
          environment.folder.join('scripts', folderName(server?.name ?? name, file), part);
        const folders = { data: inner('data'), state: inner('state') };
        Object.values(folders).forEach(makePrivateFolder);
        return folders;
      },
    };
  }

  /** Without those that cannot be called: broken ones, and those whose name is taken. */
  async list(signal: AbortSignal): Promise<ToolInfo[]> {
    const scripts = (await this.engine.catalog?.list()) ?? [];
    const counts = new Map<string, number>();
    for (const { name } of scripts) counts.set(name, (counts.get(name) ?? 0) + 1);
    const tools: ToolInfo[] = [];
    for (const listed of scripts) {
      const isTaken = counts.get(listed.name)! > 1 || typeOfTool(listed.name);
      if (!kindOf(listed).forAgents || listed.error || isTaken || isWholeServer(listed)) continue;
      const { description, inputSchema = ANY_OBJECT } = await this.described(listed, signal);
      tools.push({ name: listed.name, description, inputSchema });
    }
    return tools;
  }

  async call(
    tool: Resolved,
    args: unknown,
    { signal, timeoutMs, onLog, onProgress, masker }: ToolCallOptions & Pick<CallOptions, 'masker'>,
  ): Promise<Outcome> {
    const options = { signal, timeoutMs, onLog, onProgress, masker, scope: this.scope };
    const outcome = await this.engine.runner.run(tool, this.environment.withRealPaths(args), options);
    if (outcome.ok) return outcome;
    const hint = this.hintFor(outcome.error.code, outcome.denied?.[0]);
    return hint ? { ...outcome, error: { ...outcome.error, hint } } : outcome;
  }

  endProcesses(): Promise<void> {
    return this.engine.runner.closeScope(this.scope);
  }

  /** The usual advice, to store a grant or a variable, would not help here. */
  private hintFor(code: string, denial?: Denial): string | undefined {
    if (code === 'MISSING_ENV_VAR')
      return 'A session gets none of the stored variables. Run this tool outside it.';
    if (code !== 'PERMISSION_DENIED') return undefined;
    return denial?.permission === 'net'
      ? this.environment.adviceFor(denial.target)
      : 'In a session, a tool reaches the files in /workspace only and starts no programs.';
  }

  private async described(script: Script, signal: AbortSignal): Promise<Script> {
    if (script.computed.length === 0) return script;
    try {
      const resolved = await this.engine.catalog!.resolve(scriptId(script));
      return (await this.engine.runner.load(resolved, { scope: this.scope, signal })).script;
    } catch {
      // A call says what is wrong with it.
      return script;
    }
  }
}
