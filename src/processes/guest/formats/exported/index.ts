import { ToolcribError } from '../../../../base/errors';
import { fieldsOf, isRecord } from '../../../../base/json';
import { SETTINGS_EXPORT } from '../../../../model/exported-tools';
import { toJsonSchema } from '../../schemas';
import { createApi } from '../../script/api';
import type { GuestFormat } from '../adapter';
import { toolAt } from './find';
import type { Tool, ToolCall } from './framework';
import { FRAMEWORKS } from './frameworks';

const NO_PARAMETERS = { type: 'object', properties: {} };

const textIn = (value: unknown) => (typeof value === 'string' ? value : undefined);

export function metadataOf({ name, title, description, annotations, call }: Tool): Record<string, unknown> {
  return {
    name: textIn(name),
    title: textIn(title),
    description: textIn(description),
    annotations,
    canRun: !!call,
  };
}

async function schemasOf(tool: Tool, environment: unknown): Promise<object> {
  const [input, output] = await Promise.all([tool.inputSchema, tool.outputSchema]);
  // `{}` is a raw shape with no fields.
  const isEmpty = input == null || (isRecord(input) && Reflect.ownKeys(input).length === 0);
  return {
    input: isEmpty ? NO_PARAMETERS : toJsonSchema(input, 'The input schema'),
    output: toJsonSchema(output, 'The output schema'),
    environment: toJsonSchema(environment, `${SETTINGS_EXPORT}.environment`),
  };
}

export const exported: GuestFormat = ({ exports }, request, { host, loadModule }) => {
  const settings = fieldsOf(fieldsOf(exports)[SETTINGS_EXPORT]);
  const api = createApi(host, request, loadModule);
  // Not before it is needed: dependencies are asked for while packages are only stand-ins.
  let finding: Promise<Tool> | undefined;
  let tool: Tool;
  const find = () =>
    (finding ??= toolAt(exports, request.export ?? 'default').then((found) => {
      if (found) return (tool = found);
      throw new ToolcribError(
        'INVALID_SCRIPT',
        `The export "${request.export}" is not a tool once it is loaded.`,
        {
          hint: 'A tool has a description, an input schema and a function to execute.',
        },
      );
    }));

  return {
    async describe(part) {
      if (part === 'dependencies') return { dependencies: settings.dependencies ?? null };
      if (part === 'schema') return { schema: await schemasOf(await find(), settings.environment) };
      return { metadata: { ...metadataOf(await find()), permissions: settings.permissions } };
    },
    async schemas() {
      const { checks, inputSchema: input, outputSchema: output } = await find();
      return checks ?? { input, output };
    },
    prepare: find,
    argumentsFor: (input, context, given) => [
      { input, given, context: { ...api, api, ...context } } satisfies ToolCall,
    ],
    apply: ([call]) => tool.call!(call as ToolCall),
  };
};

exported.wrapPackage = (specifier, exports) =>
  (isRecord(exports) && FRAMEWORKS.map((one) => one.wrapPackage?.(specifier, exports)).find(Boolean)) ||
  exports;
