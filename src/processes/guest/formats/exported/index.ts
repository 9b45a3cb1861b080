import { ToolcribError } from '../../../../base/errors';
import { fieldsOf, isRecord } from '../../../../base/json';
import { ALL_EXPORTS, SETTINGS_EXPORT, type ExportPath } from '../../../../model/exported-tools';
import { scriptId } from '../../../../model/script';
import type { LoadedScript } from '../../loader/loader';
import { toJsonSchema } from '../../schemas';
import { createApi } from '../../script/api';
import type { GuestFormat } from '../adapter';
import { isSameTool, pathThroughFactory, toolAt, toolsOf } from './find';
import type { Tool, ToolCall } from './framework';
import { FRAMEWORKS } from './frameworks';

const NO_PARAMETERS = { type: 'object', properties: {} };

const textIn = (value: unknown) => (typeof value === 'string' ? value : undefined);

function metadataOf({ name, title, description, annotations, call }: Tool): Record<string, unknown> {
  return {
    name: textIn(name),
    title: textIn(title),
    description: textIn(description),
    annotations,
    canRun: !!call,
  };
}

/** Each tool of the file, with the other files that export it too. */
async function allToolsOf({ exports, imported }: LoadedScript): Promise<object[]> {
  const found = await toolsOf(exports, { callsFactories: true });
  const elsewhere: { id: string; tool: Tool }[] = [];
  for (const [file, theirs] of found.length > 0 ? imported : []) {
    for (const { tool, paths } of await toolsOf(theirs))
      elsewhere.push({ id: scriptId({ file, export: paths[0]!.join('.') }), tool });
  }
  // A factory makes new tools at each call, so it is the factory that is compared.
  const madeElsewhere = (path: ExportPath) =>
    [...imported].flatMap(([file, theirs]) => {
      const same = pathThroughFactory(path, exports, theirs);
      return same ? scriptId({ file, export: same.join('.') }) : [];
    });
  return found.map(({ tool, paths }) => ({
    ...metadataOf(tool),
    paths,
    sameAs: elsewhere
      .filter((other) => isSameTool(other.tool, tool))
      .map(({ id }) => id)
      .concat(madeElsewhere(paths[0]!)),
  }));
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

export const exported: GuestFormat = (loaded, request, { host, loadModule }) => {
  const { exports } = loaded;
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
      if (request.export === ALL_EXPORTS) return { metadata: { tools: await allToolsOf(loaded) } };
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
