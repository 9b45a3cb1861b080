/** A PromptX tool whose `execute` body starts on line 3. */
export function promptxTool(id, body, { metadata = {}, schema = {} } = {}) {
  return `module.exports = {
    getMetadata() { return ${JSON.stringify({ id, description: `About ${id}`, ...metadata })}; },
    async execute(params, context) { ${body} },
    getSchema() { return ${JSON.stringify({ parameters: { type: 'object' }, ...schema })}; },
  };`;
}
