/** The source of a PromptX tool. `body` is that of `async execute(params, context)`, and starts on line 6. */
export function toolSource(
  name,
  body,
  { description = '', parameters, environment, dependencies, permissions } = {},
) {
  return [
    'module.exports = {',
    `  getMetadata: () => (${JSON.stringify({ id: name, description, permissions })}),`,
    `  getDependencies: () => (${JSON.stringify(dependencies ?? {})}),`,
    `  getSchema: () => (${JSON.stringify({ parameters: { type: 'object', ...parameters }, environment })}),`,
    '  async execute(params, context) {',
    `    ${body}`,
    '  },',
    '};',
    '',
  ].join('\n');
}

export const CASING_PACKAGE = {
  name: 'title-casing',
  version: '1.2.0',
  files: {
    'index.js': 'module.exports = (text) => text.replace(/\\b\\w/g, (first) => first.toUpperCase());',
  },
};

export const HEADLINE_TOOL = `module.exports = {
  getMetadata: () => ({
    id: 'headline',
    description: 'Turns text into a headline',
  }),

  getDependencies: () => ({ 'title-casing': '^1.0.0' }),

  getSchema: () => ({
    type: 'object',
    required: ['text'],
    properties: {
      text: { type: 'string', description: 'Any words' },
      maxWords: { type: 'integer', default: 8 },
    },
  }),

  async execute({ text, maxWords }) {
    const titleCase = await loadModule('title-casing');
    const words = text.split(/\\s+/).slice(0, maxWords);
    this.api.logger.info(\`Kept \${words.length} words\`);
    const headline = titleCase(words.join(' '));
    return { headline, words: words.length };
  },
};
`;

export const DOUBLE_UDF = `export const meta = {
  type: 'udf',
  funcName: 'double',
  udf: { name: 'double' },
};
export function double(n: number) {
  return n * 2;
}
`;
