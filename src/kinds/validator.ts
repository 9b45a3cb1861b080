import type { Kind } from './kind';
import { rowSchema, TABLE_FIELDS } from './table-fields';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'validator',
  funcName: '${funcName}',
  validator: {
    name: '${name}',
    table: 'notes',
  },
};

// Give true to accept the row, or else a message, or a message for each column at fault.
export function ${funcName}(row: Record<string, unknown>) {
  return row.title ? true : { title: 'A note needs a title.' };
}
`;
}

export const validator: Kind = {
  name: 'validator',
  noun: 'a validator',
  types: ['validator'],
  doc: 'Checks each row that is inserted into a table or updated: `fn(row, { op, old })`.',
  fields: {
    name: { type: 'string', property: 'name', doc: 'The name that a refusal gives.' },
    description: { type: 'string', property: 'description', doc: 'What it asks of a row.' },
    ...TABLE_FIELDS,
  },
  grantable: false,
  input: 'fixed',
  inputSchema: {
    type: 'object',
    properties: {
      row: { type: 'object', description: 'The row, as it would be stored.' },
      op: { enum: ['insert', 'update'], default: 'insert' },
      old: rowSchema('For an update, the row as it was.'),
    },
    required: ['row'],
  },
  synchronous: true,
  globals: [],
  forAgents: false,
  sqlFunction: false,
  runsOn: 'write',
  parameters: 'row, context',
  parameterTypes: ['Toolcrib.Row', 'Toolcrib.ValidatorContext'],
  template: {
    id: 'validator',
    label: { en: 'Validator', zh: '数据验证器' },
    detail: { en: 'Refuses the rows of a table that break your rule', zh: '拒绝表中不符合规则的行' },
    text: templateText,
    tryIt: (name) => `toolcrib run ${name} --params '{"row": {"title": ""}}'`,
  },
  editor: { title: { en: 'Validators', zh: '数据验证器' }, icon: 'shield' },
};
