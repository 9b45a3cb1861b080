import { timedOut } from '../../run/deadline';
import { ERROR_CODES, ToolcribError, type ErrorCode } from '../../base/errors';
import { isRecord } from '../../base/json';
import { LIMITS } from '../../base/limits';
import { elapsedSince, failure, type Outcome } from '../../model/outcome';
import { PARAMETERS, stringifyValue } from '../../protocol/json-encoding';
import { checkLimits } from '../../access/grant-rules';
import type { Sandbox, ToolCallOptions, ToolInfo } from '../backend';
import { FilesByShell } from '../files/by-shell';
import { shownPath } from '../files/files';
import { checkedBytes, download, namesOf, upload } from '../files/transfer';
import { checkArguments } from '../parameters';
import { isMcpResult, outcomeOfResult } from '../results';
import type { Tasks } from '../tasks';
import { infoOf, SANDBOX_TYPES, findBuiltIn, findType } from '../types';
import type { BuiltInTool } from '../types/sandbox-type';
import type { RequestOptions, Transport } from './transport';
import { IMAGE_PREFIX, TIMEOUT_HEADER, type OutcomeReply } from './wire';

/** Long enough to install a package or pull an image. */
export const PREPARATION_MS = 10 * 60_000;

/** An AgentScope container may take this long to boot, during its first call. */
const BOOT_MS = 60_000;

function isOutcomeReply(data: unknown): data is OutcomeReply {
  if (!isRecord(data) || !isRecord(data.outcome) || !Array.isArray(data.logs)) return false;
  const { ok, error } = data.outcome;
  return ok === true || (ok === false && isRecord(error) && ERROR_CODES.includes(error.code as ErrorCode));
}

function typeIn(image: string): string {
  const named = /sandbox-(\w+)[^/]*$/.exec(image)?.[1];
  return named ?? SANDBOX_TYPES.find(({ name }) => image.includes(name))?.name ?? image;
}

/** A sandbox of a remote service. */
export class RemoteSandbox implements Sandbox {
  readonly type: string;
  // Truly private, so that printing a sandbox does not print the token.
  readonly #transport: Transport;
  readonly #tasks: Tasks;
  readonly #isToolcrib: boolean;

  /** `image` is the `version` that `get_info` gives. */
  constructor(
    readonly id: string,
    image: string,
    transport: Transport,
    tasks: Tasks,
  ) {
    this.type = typeIn(image);
    this.#transport = transport;
    this.#tasks = tasks;
    this.#isToolcrib = image.startsWith(IMAGE_PREFIX);
  }

  async listTools(outer?: AbortSignal): Promise<ToolInfo[]> {
    const groups = await this.#tasks.run(outer, (signal) =>
      this.#transport.ask('list_tools', { identity: this.id }, isRecord, { signal, waitMs: PREPARATION_MS }),
    );
    // A call goes to the generic tool of a name first, though AgentScope lists that group last.
    const ordered = Object.values({ generic: {}, ...groups });
    if (!ordered.every(isRecord)) throw this.#transport.unexpected('list_tools', groups);
    const tools = new Map<string, ToolInfo>();
    for (const [name, entry] of ordered.flatMap((group) => Object.entries(group))) {
      if (!tools.has(name)) tools.set(name, this.described(name, entry));
    }
    return [...tools.values()];
  }

  async callTool(name: string, args?: unknown, callOptions?: ToolCallOptions | null): Promise<Outcome> {
    const startedAt = performance.now();
    const options = callOptions ?? {};
    try {
      checkLimits(options);
      const given: unknown = JSON.parse(stringifyValue(args ?? {}, PARAMETERS));
      // This also leaves out unset options, on which AgentScope's tools fail.
      const parameters = this.#isToolcrib ? undefined : this.builtIn(name)?.parameters;
      const body = {
        identity: this.id,
        tool_name: name,
        arguments: parameters ? checkArguments(name, given, parameters) : given,
      };
      // A command's output has a limit, so it can come as it is printed. A script's logs have none.
      const onLog = this.builtIn(name) && options.onLog;
      const { data } = await this.#tasks.run(options.signal, (signal) =>
        this.#transport.post('call_tool', body, { signal, onLog, ...this.timing(options.timeoutMs) }),
      );
      if (isOutcomeReply(data)) {
        for (const entry of data.logs) options.onLog?.(entry);
        return { ...data.outcome, durationMs: elapsedSince(startedAt) };
      }
      if (!isMcpResult(data)) throw this.#transport.unexpected('call_tool', data);
      const outcome = outcomeOfResult(data, startedAt);
      if (!outcome.ok && !this.builtIn(name)) await this.checkListed(name, options.signal);
      return outcome;
    } catch (error) {
      return failure(error, startedAt);
    }
  }

  async upload(path: string, given: Uint8Array | string): Promise<void> {
    const names = namesOf(path);
    const bytes = checkedBytes(names, given);
    await (this.#isToolcrib ? this.copy(names, bytes) : upload(new FilesByShell(this), names, bytes));
  }

  async download(path: string): Promise<Uint8Array> {
    const names = namesOf(path);
    return this.#isToolcrib ? this.copy(names) : download(new FilesByShell(this), names);
  }

  private copy(names: string[], bytes?: Uint8Array): Promise<Uint8Array> {
    return this.#tasks.run(undefined, (signal) =>
      this.#transport.file(this.id, shownPath(names), bytes, { signal, waitMs: PREPARATION_MS }),
    );
  }

  /** `toolcrib serve` keeps the time itself, without counting installs. AgentScope keeps none. */
  private timing(timeoutMs: number | undefined): RequestOptions {
    if (this.#isToolcrib) {
      if (timeoutMs === undefined) return { waitMs: LIMITS.timeoutMs + PREPARATION_MS };
      return { waitMs: timeoutMs + PREPARATION_MS, headers: { [TIMEOUT_HEADER]: String(timeoutMs) } };
    }
    const waitMs = timeoutMs ?? LIMITS.timeoutMs + BOOT_MS;
    return {
      waitMs,
      timeoutError: timedOut(
        waitMs,
        'It may still be running there. Allow more time, or release the session to end it.',
      ),
    };
  }

  /** AgentScope reports an unknown tool as it does a failed one. */
  private async checkListed(name: string, signal?: AbortSignal): Promise<void> {
    const tools = await this.listTools(signal).catch(() => undefined);
    if (!tools || tools.some((tool) => tool.name === name)) return;
    const hint = 'List its tools to see their names.';
    throw new ToolcribError('NOT_FOUND', `This ${this.type} sandbox has no tool "${name}".`, { hint });
  }

  private builtIn(name: string): BuiltInTool | undefined {
    return findBuiltIn(findType(this.type), name);
  }

  private described(name: string, entry: unknown): ToolInfo {
    const spec = isRecord(entry) && isRecord(entry.json_schema) ? entry.json_schema.function : undefined;
    if (!isRecord(spec) || !isRecord(spec.parameters)) throw this.#transport.unexpected('list_tools', entry);
    const description = typeof spec.description === 'string' ? spec.description : '';
    // AgentScope's browser image lists its tools without the parameters that they take.
    const known = Object.keys(spec.parameters.properties ?? {}).length === 0 && this.builtIn(name);
    return { name, description, inputSchema: known ? infoOf(known).inputSchema : spec.parameters };
  }
}
