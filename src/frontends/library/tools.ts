import { declaredAmong } from '../../access/variables';
import { ToolcribError, tryOr } from '../../base/errors';
import { fieldsOf } from '../../base/json';
import type { Failure } from '../../model/outcome';
import { scriptId } from '../../model/script';
import type { CallOptions } from '../../run/call';
import { descriptionOf } from '../../schema/agents/definition';
import type { Workspace } from '../../workspace';
import { Listing } from '../mcp/listing';
import type { AgentTool, ToolsOptions } from '.';

/** A framework shows its model only the message, so that has all that the model needs in order to try again. */
function errorOf({ error }: Failure): ToolcribError {
  const { code, message, problems = [], hint } = error;
  const more = problems
    .filter((problem) => !message.includes(problem.message))
    .map((problem) => `- ${problem.path ? `${problem.path}: ` : ''}${problem.message}`);
  return ToolcribError.fromInfo({
    ...error,
    message: [`${code}: ${message}`, ...more, `Hint: ${hint}`].join('\n'),
  });
}

/** The log is written later, by when the agent may have changed what it sent or got. Null where JSON cannot hold it. */
function copyOf(value: unknown): unknown {
  return typeof value === 'object' ? tryOr(() => JSON.parse(JSON.stringify(value)) as unknown, null) : value;
}

/** The tools that `toolcrib mcp` would offer, under the same names and schemas. */
export async function agentTools(workspace: Workspace, options: ToolsOptions): Promise<AgentTool[]> {
  const { allow, env = {}, timeoutMs, memoryMiB, dryRun, onProgress, onLog } = options;
  const listing = new Listing(workspace, {
    describe: (script) => workspace.describe(scriptId(script), { onProgress, onLog }),
    inquire: async (retry) => (await workspace.inquirer()).aboutWorkspace({}, { retry }),
    onRead: () => {},
    onWarning: (message) => process.emitWarning(message),
  });
  await listing.update(true);
  await listing.settled();
  return listing.entries().flatMap(({ name, script, input }) => {
    if (!input) return [];
    const settings = {
      allow,
      env: declaredAmong(script, env),
      timeoutMs,
      memoryMiB,
      dryRun,
      onProgress,
      onLog,
    };
    const execute: AgentTool['execute'] = async (args, call) => {
      // The AI SDK has the first name, and LangChain the second.
      const { abortSignal, signal: other } = fieldsOf(call);
      const signal = [abortSignal, other].find((given) => given instanceof AbortSignal);
      const params = input.paramsOf((args ?? {}) as Record<string, unknown>);
      const run = (given: CallOptions) => workspace.run(scriptId(script), params, given);
      const logged = { origin: { source: 'library' }, target: script, params: copyOf(params) } as const;
      const outcome = await (options.callLog === false
        ? run({ ...settings, signal })
        : workspace.calls.track(logged, { ...settings, signal }, run));
      if (outcome.ok) return copyOf(outcome.value);
      throw errorOf(outcome);
    };
    // A copy with no undefined field, which a framework may change as it likes.
    const inputSchema = JSON.parse(JSON.stringify(input.schema)) as AgentTool['inputSchema'];
    return { name, description: descriptionOf(script, input), inputSchema, execute };
  });
}
