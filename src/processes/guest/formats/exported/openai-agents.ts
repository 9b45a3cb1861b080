import { isLibrarySchema } from '../../schemas';
import type { LibrarySchema } from '../../schemas/library';
import { verdictOf } from '../../schemas/validate';
import { checkWith, isFunction, type AnyFunction, type Fields, type Framework, type Tool } from './framework';

const PACKAGE = /^@openai\/agents(?:-core|-realtime)?(?:\/realtime)?$/;
/** How the text begins that the SDK returns in place of a thrown error. */
const ERROR_PREFIX = 'An error occurred while running the tool. Please try again.';
/** On a tool's `invoke`, which a copy of the tool shares. */
const MADE_FROM = Symbol('made from');

interface Origin {
  options: Fields;
  sdk: { tool: (options: Fields) => Fields; RunContext: new (context: object) => object };
}

/** The author's schema decides, but the SDK may accept more: its strict form sends null for an optional field. */
function checkFor({ options, sdk }: Origin): unknown {
  if (!isLibrarySchema(options.parameters)) return undefined;
  const schema = options.parameters as LibrarySchema;
  const parse = async (input: unknown) => {
    const execute = (value: unknown) => ({ value });
    const { invoke } = sdk.tool({
      name: 'parse',
      description: '',
      parameters: schema,
      errorFunction: null,
      execute,
    });
    return (await (invoke as AnyFunction)(new sdk.RunContext({}), JSON.stringify(input))) as {
      value: unknown;
    };
  };
  return checkWith(async (input) => {
    const verdict = await verdictOf(schema, input);
    return verdict.issues ? parse(input).catch(() => verdict) : verdict;
  });
}

/** Calls `execute` itself, since `invoke` turns a throw into a sentence for the model. */
function fromOrigin(origin: Origin): Partial<Tool> {
  const { options, sdk } = origin;
  return {
    checks: { input: checkFor(origin), output: options.outputSchema },
    call: isFunction(options.execute)
      ? ({ input, context }) => {
          const runContext = Object.assign(new sdk.RunContext({ ...context }), context);
          return (options.execute as AnyFunction)(input, runContext, { signal: context.signal });
        }
      : undefined,
  };
}

export const openaiAgents: Framework = {
  wrapPackage(specifier, exports) {
    if (!PACKAGE.test(specifier) || !isFunction(exports.tool)) return undefined;
    const sdk = exports as Origin['sdk'];
    const tool = (options: Fields) => {
      const made = sdk.tool(options);
      Reflect.set(made.invoke as object, MADE_FROM, { options, sdk } satisfies Origin);
      return made;
    };
    const others = Object.getOwnPropertyDescriptors(exports);
    return Object.defineProperties({}, { ...others, tool: { value: tool, enumerable: true } });
  },

  toolOf(tool) {
    const { type, name, description, parameters, outputSchema, invoke } = tool;
    if (type !== 'function' || !isFunction(invoke) || !parameters) return undefined;
    const described = { name, description, inputSchema: parameters, outputSchema, identity: invoke };
    const origin = Reflect.get(invoke, MADE_FROM) as Origin | undefined;
    if (origin) return { ...described, ...fromOrigin(origin) };
    // A package made it, so only the sentence tells of a throw.
    return {
      ...described,
      async call({ input, context }) {
        const result = await invoke.call(tool, { ...context, context }, JSON.stringify(input));
        if (typeof result !== 'string' || !result.startsWith(ERROR_PREFIX)) return result;
        throw new Error(result.slice(ERROR_PREFIX.length).replace(/^ Error: /, '') || result);
      },
    };
  },
};
