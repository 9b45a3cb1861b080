import type { Kind } from './kind';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'field',
  funcName: '${funcName}',
  field: {
    name: '${name}',
  },
};

// A column that is declared as \`price ${name}\` stores cents, and shows 12.50 for 1250.
export function ${funcName}() {
  return {
    parse(text: string): number {
      if (!/^-?\\d+(\\.\\d\\d?)?$/.test(text.trim())) throw new Error('Expected an amount such as 12.50.');
      return Math.round(parseFloat(text) * 100);
    },
    format: (cents: number): string => (cents / 100).toFixed(2),
  };
}
`;
}

export const field: Kind = {
  name: 'field',
  noun: 'a field type',
  types: ['field'],
  doc: 'A type of column: its function returns `{ parse(text), format(value) }`.',
  fields: {
    name: { type: 'string', property: 'name', doc: 'The type that columns are declared with.' },
    description: { type: 'string', property: 'description', doc: 'What such a column holds.' },
  },
  // A type with a hyphen could be declared only in quotes.
  nameFrom: (typed) => typed.replaceAll('-', '_'),
  grantable: false,
  input: 'fixed',
  inputSchema: {
    type: 'object',
    properties: {
      text: { type: 'string', description: 'Text to parse, as if typed into the grid.' },
      value: { type: ['string', 'number'], description: 'Or a stored value to format.' },
    },
  },
  synchronous: true,
  globals: [],
  forAgents: false,
  sqlFunction: false,
  runsOn: 'column',
  parameters: '',
  template: {
    id: 'field',
    label: { en: 'Field type', zh: '字段类型' },
    detail: { en: 'How the values of a column are shown and typed in', zh: '定义列值的显示与输入方式' },
    text: templateText,
    tryIt: (name) => `toolcrib run ${name} --params '{"text": "12.5"}'`,
  },
  editor: { title: { en: 'Field Types', zh: '字段类型' }, icon: 'symbol-field' },
};
