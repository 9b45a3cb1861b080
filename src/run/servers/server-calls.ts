import { ToolcribError } from '../../base/errors';
import { isRecord, type JsonSchema } from '../../base/json';
import { noSuchTool } from '../../catalog/server-list';
import { listedTool } from '../../formats/server/scripts';
import { problemsFailure, returnedFailure } from '../../protocol/failures';
import { secretsIn } from '../../model/secrets';
import type { ServerScript } from '../../model/server';
import { encodeValue, PARAMETERS, parseValue, RESULT } from '../../protocol/json-encoding';
import type { ScriptFailure } from '../../protocol/script-guest';
import type { Validators } from '../../schema/validators';
import type { Call, RunParts } from '../call';
import type { CallConfig } from '../call-config';
import type { OutcomeContext } from '../outcome';
import type { Program } from '../program';
import type { Programs } from '../programs';
import type { Answer } from '../script-child';
import type { RunningServer } from './running-server';
import type { Servers } from './servers';

const errorOf = ({ code, message, ...details }: ScriptFailure) => new ToolcribError(code, message, details);

function toolsOf(script: ServerScript, server: RunningServer): ServerScript[] {
  return server.tools.map((listed) => listedTool(script, listed));
}

function whyNoTool(tools: ServerScript[], { server, tool }: ServerScript): ToolcribError {
  if (tool !== undefined) return noSuchTool(server.name, tool, tools);
  const names = tools.map(({ name }) => name).join(', ');
  return new ToolcribError('AMBIGUOUS_NAME', `${server.name} is a server, with ${tools.length} tools.`, {
    hint: names ? `Name one of ${names}.` : 'Give the server a tool.',
  });
}

/** Describes and calls the tools of MCP servers. */
export class ServerCalls {
  private readonly compiled = new WeakMap<JsonSchema, Promise<string | undefined>>();

  constructor(
    private readonly parts: RunParts,
    private readonly settings: CallConfig,
    private readonly programs: Programs,
    private readonly validators: Validators,
    private readonly servers: Servers,
  ) {}

  /** Starts the server only if its tools are unknown. Afterwards the catalog lists them. */
  async load(call: Call, context: OutcomeContext, how?: { reinstall: boolean }): Promise<Program> {
    const script = call.resolved.script as ServerScript;
    const program = await this.programOf(call, context, how);
    const known = how?.reinstall ? undefined : this.parts.catalog.servers.toolsOf(script);
    const tools =
      known ?? (await this.withServer(call, program, context, async (server) => toolsOf(script, server)));
    const found = script.tool === undefined ? script : tools.find(({ tool }) => tool === script.tool);
    if (!found) throw whyNoTool(tools, script);
    return { ...program, script: found };
  }

  async answer(call: Call, params: unknown, context: OutcomeContext): Promise<Answer> {
    const script = call.resolved.script as ServerScript;
    const bytes = encodeValue(params, PARAMETERS);
    const input = parseValue(bytes, PARAMETERS);
    if (!isRecord(input)) throw new ToolcribError('INVALID_PARAMS', 'The parameters must be an object.');
    call.activity.masker.add(secretsIn(input, script.inputSchema));
    return this.withServer(call, await this.programOf(call, context), context, async (server, signal) => {
      const find = () => server.tools.find(({ name }) => name === script.tool);
      if (!find()) await server.listTools(signal);
      const listed = find();
      if (!listed) throw whyNoTool(toolsOf(script, server), script);
      const inputSchema = isRecord(listed.inputSchema) ? listed.inputSchema : undefined;
      call.activity.masker.add(secretsIn(input, inputSchema));
      const code = inputSchema && (await this.validatorFor(inputSchema));
      const problems = code ? await server.validate(code, bytes) : [];
      if (problems.length > 0)
        throw errorOf(problemsFailure('INVALID_PARAMS', 'Invalid parameters', problems));
      // The same limits of depth as for any result.
      const value = parseValue(
        encodeValue(await server.callTool(listed.name, input, call, signal), RESULT),
        RESULT,
      );
      const failure = isRecord(value) && value.isError === true && returnedFailure(value);
      return failure ? { value, error: errorOf(failure) } : { value };
    });
  }

  /** A schema that does not compile is left to the server. So are the defaults. */
  private validatorFor(schema: JsonSchema): Promise<string | undefined> {
    const code =
      this.compiled.get(schema) ??
      this.validators.codeFor(schema, { applyDefaults: false }).catch(() => undefined);
    this.compiled.set(schema, code);
    return code;
  }

  private async programOf(
    call: Call,
    context: OutcomeContext,
    how?: { reinstall: boolean },
  ): Promise<Program> {
    const resolved = this.parts.catalog.servers.entryOf(call.resolved.script as ServerScript);
    return (context.program = await this.programs.load({ ...call, resolved }, how));
  }

  private async withServer<T>(
    call: Call,
    program: Program,
    context: OutcomeContext,
    work: (server: RunningServer, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const terms = await this.settings.termsFor(call.resolved.script, call);
    context.grants = terms.config.grants;
    return this.servers.use(call, program, terms, work);
  }
}
