import { isFunction, type Framework } from './framework';

export const langchain: Framework = {
  toolOf(tool) {
    const { name, description, schema, invoke, lc_namespace: namespace } = tool;
    if (!Array.isArray(namespace) || !isFunction(invoke) || !isFunction(tool._call) || !schema)
      return undefined;
    return {
      name,
      description,
      inputSchema: schema,
      call: ({ given, context }) => invoke.call(tool, given, { ...context }),
    };
  },
};
