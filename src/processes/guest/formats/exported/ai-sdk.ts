import { messageOf } from '../../../../base/errors';
import { fieldsOf, isRecord } from '../../../../base/json';
import { isLibrarySchema } from '../../schemas';
import { checkWith, isFunction, type Framework } from './framework';

const SCHEMA_MARK = Symbol.for('vercel.ai.schema');

/** Opens what the SDK's `jsonSchema()`, `zodSchema()` and `lazySchema()` make. */
function opened(given: unknown): { schema: unknown; check: unknown } {
  const schema = isFunction(given) && !isLibrarySchema(given) ? given() : given;
  if (!isRecord(schema) || !(SCHEMA_MARK in schema)) return { schema, check: schema };
  const { jsonSchema, validate } = fieldsOf(schema);
  const check = async (input: unknown) => {
    const { success, value, error } = fieldsOf(isFunction(validate) && (await validate(input)));
    return success ? { value } : { issues: fieldsOf(error).issues ?? [{ message: messageOf(error) }] };
  };
  return { schema: jsonSchema, check: isFunction(validate) ? checkWith(check) : undefined };
}

/** The Vercel AI SDK's tools are plain objects, so this serves a plain tool too. */
export const aiSdk: Framework = {
  toolOf(tool) {
    const { name, title, description, annotations, execute } = tool;
    const schema = tool.inputSchema ?? tool.parameters;
    if (!schema || !(isFunction(execute) || typeof description === 'string')) return undefined;
    // Mastra's workflows and their steps have the same fields.
    if ('suspendSchema' in tool || 'createRun' in tool) return undefined;
    const [input, output] = [opened(schema), opened(tool.outputSchema)];
    return {
      ...{ name: name ?? (tool.type === undefined ? tool.id : undefined), title, description, annotations },
      inputSchema: input.schema,
      outputSchema: output.schema,
      checks: { input: input.check, output: output.check },
      call: isFunction(execute)
        ? ({ input, context }) =>
            execute.call(
              tool,
              input,
              Object.assign({}, context, {
                toolCallId: crypto.randomUUID(),
                messages: [],
                abortSignal: context.signal,
              }),
            )
        : undefined,
    };
  },
};
