import type { Kind } from './kind';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'tool',
  funcName: '${funcName}',
  tool: {
    name: '${name}',
    description: 'Greets someone by name.',
    inputJSONSchema: {
      type: 'object',
      properties: {
        name: { type: 'string', default: 'world', description: 'Whom to greet.' },
      },
    },
    outputJSONSchema: { type: 'string' },
  },
};

export function ${funcName}({ name }: { name: string }): string {
  return \`Hello, \${name}!\`;
}
`;
}

export const tool: Kind = {
  name: 'tool',
  noun: 'a tool',
  types: ['tool'],
  doc: 'A tool for agents, with a checked input and output.',
  fields: {
    name: { type: 'string', property: 'name', doc: 'The name that the tool is called by.' },
    description: {
      type: 'string',
      property: 'description',
      expected: true,
      doc: 'What it does. An agent reads this to decide when to call it.',
    },
    inputJSONSchema: {
      type: 'schema',
      property: 'inputSchema',
      expected: true,
      doc: 'The JSON Schema of the input. Defaults are applied, then the input is checked.',
    },
    outputJSONSchema: {
      type: 'schema',
      property: 'outputSchema',
      doc: 'The JSON Schema that the result must fit.',
    },
    title: { type: 'string', property: 'title', doc: 'A name for clients to show.' },
    annotations: {
      type: 'annotations',
      property: 'annotations',
      doc: 'What agents may assume about the tool.',
    },
  },
  grantable: true,
  input: 'object',
  synchronous: false,
  globals: [],
  forAgents: true,
  sqlFunction: false,
  parameters: 'params',
  template: {
    id: 'eidos-tool',
    label: { en: 'Eidos tool', zh: 'Eidos 工具' },
    detail: {
      en: 'One TypeScript function that an agent can call',
      zh: '一个可供智能体调用的 TypeScript 函数',
    },
    text: templateText,
    tryIt: (name) => `toolcrib run ${name}`,
  },
  editor: { title: { en: 'Tools', zh: '工具' }, icon: 'tools' },
};
