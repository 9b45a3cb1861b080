import { fieldsOf } from '../../../../base/json';
import { CallFailure } from '../../script/failures';
import { isFunction, type Framework } from './framework';

/** Mastra returns what its own validation refuses, as though it were the result. */
function unlessRefused(result: unknown): unknown {
  const { error, message, validationErrors } = fieldsOf(result);
  if (error !== true || typeof message !== 'string' || !validationErrors) return result;
  const isOutput = /^[^\n]*output validation/i.test(message);
  throw new CallFailure(isOutput ? 'INVALID_RESULT' : 'INVALID_PARAMS', message);
}

export const mastra: Framework = {
  toolOf(tool) {
    const { id, title, description, inputSchema, outputSchema, execute } = tool;
    if (typeof id !== 'string' || !('mastra' in tool) || !/Tool\d*$/.test(tool.constructor?.name))
      return undefined;
    // No field tells its version, but the function that Mastra puts around `execute` does.
    const wrapper = String(execute);
    const checksInput = wrapper.includes('validateToolInput');
    const isVersion1 = checksInput && wrapper.includes('requestContext');
    return {
      ...{ name: id, title, description, inputSchema, outputSchema },
      annotations: fieldsOf(tool.mcp).annotations,
      // What its output schema has transformed may no longer fit that schema.
      checks: { input: inputSchema, output: isVersion1 ? undefined : outputSchema },
      call: isFunction(execute)
        ? async ({ input, given, context }) => {
            const options = { ...context, abortSignal: context.signal };
            const sent = checksInput ? given : input;
            const args = isVersion1
              ? [sent, options]
              : [{ ...options, context: sent, runtimeContext: new Map() }, options];
            return unlessRefused(await execute.apply(tool, args));
          }
        : undefined,
    };
  },
};
