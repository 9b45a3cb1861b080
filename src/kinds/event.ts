import { OPERATIONS } from '../model/sql';
import type { Kind } from './kind';
import { rowSchema, TABLE_FIELDS } from './table-fields';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'event',
  funcName: '${funcName}',
  event: {
    name: '${name}',
    table: 'notes',
    on: ['insert', 'update', 'delete'],
  },
};

// It runs after the commit, and can write with eidos.currentSpace.table(…).
export async function ${funcName}({ op, table, row, old }: Toolcrib.RowEvent) {
  console.log(op, table, row ?? old);
}
`;
}

export const event: Kind = {
  name: 'event',
  noun: 'an event handler',
  types: ['event'],
  doc: 'Runs after a change to a table is committed: `fn({ op, table, row, old })`, with the `eidos` global.',
  fields: {
    name: { type: 'string', property: 'name', doc: 'The name that its logs and failures have.' },
    description: { type: 'string', property: 'description', doc: 'What it does after a change.' },
    ...TABLE_FIELDS,
    on: {
      type: 'list',
      property: 'on',
      strict: true,
      choices: OPERATIONS,
      doc: 'The changes that it is called for. By default, all three.',
    },
  },
  grantable: true,
  input: 'fixed',
  inputSchema: {
    type: 'object',
    properties: {
      op: { enum: [...OPERATIONS], default: 'insert' },
      row: rowSchema('The row as it is now. Null after a delete.'),
      old: rowSchema('The row as it was. Null after an insert.'),
      table: { type: 'string', description: "By default, the handler's own." },
      db: { type: 'string', description: 'A database file for `eidos`. Nothing is saved to it.' },
    },
  },
  synchronous: false,
  globals: ['eidos'],
  forAgents: false,
  sqlFunction: false,
  runsOn: 'commit',
  parameters: 'event',
  parameterTypes: ['Toolcrib.RowEvent'],
  template: {
    id: 'event',
    label: { en: 'Event handler', zh: '事件处理器' },
    detail: { en: 'Runs after rows of a table have changed', zh: '在表中的行变更后运行' },
    text: templateText,
    tryIt: (name) => `toolcrib run ${name} --params '{"row": {"title": "Tea"}}'`,
  },
  editor: { title: { en: 'Event Handlers', zh: '事件处理器' }, icon: 'bell' },
};
