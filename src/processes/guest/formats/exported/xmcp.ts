import { fieldsOf, isRecord } from '../../../../base/json';
import { isFunction, type Framework } from './framework';

/** The module is the tool. */
export const xmcp: Framework = {
  toolOf({ default: handler, metadata, schema, outputSchema }) {
    if (!isFunction(handler) || !(isRecord(schema) || fieldsOf(metadata).name)) return undefined;
    const { name, title, description, annotations } = fieldsOf(metadata);
    return {
      ...{ name, title, description, annotations, inputSchema: schema, outputSchema },
      async call({ input, context }) {
        const result = await handler(input, { ...context });
        // Its output schema is that of the structured content.
        return (outputSchema && !fieldsOf(result).isError && fieldsOf(result).structuredContent) || result;
      },
    };
  },
};
