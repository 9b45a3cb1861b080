export const SCHEMA = `{
    type: 'object',
    properties: {
      city: { type: 'string', description: 'Where to look, such as 北京 🌏' },
      days: { type: 'integer', default: 3 },
      units: { enum: ['metric', 'imperial'] },
    },
    required: ['city'],
  }`;

export function promptx(
  body,
  { schema = SCHEMA, signature = 'async execute(params, context)', more = '' } = {},
) {
  return `module.exports = {
  getMetadata: () => ({ id: 'forecast', manual: '@manual://forecast' }),
  getDependencies: () => ({ clouds: '^1.0.0' }),
  getSchema: () => (${schema}),
  ${signature} {
    ${body}
  },${more}
};
`;
}

export function eidos(code, { type = 'tool', schema = SCHEMA } = {}) {
  return `export const meta = {
  type: '${type}',
  funcName: 'forecast',
  dependencies: { clouds: '^1.0.0', winds: '^2.0.0' },
  ${type}: { name: 'forecast'${type === 'tool' ? `, inputJSONSchema: ${schema}` : ''} },
};
${code}
`;
}
