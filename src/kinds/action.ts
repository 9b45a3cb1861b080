import type { Kind } from './kind';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'action',
  funcName: '${funcName}',
  action: {
    name: '${name}',
    description: 'Trims the spaces around each text in a row.',
  },
};

export async function ${funcName}(row: Record<string, unknown>, context: { tableId: string; rowId: string }) {
  const changes: Record<string, string> = {};
  for (const [column, value] of Object.entries(row)) {
    if (typeof value === 'string' && value !== value.trim()) changes[column] = value.trim();
  }
  const trimmed = Object.keys(changes);
  if (trimmed.length > 0) await eidos.currentSpace.table(context.tableId).rows.update(context.rowId, changes);
  return { trimmed };
}
`;
}

export const action: Kind = {
  name: 'action',
  noun: 'an action',
  types: ['action', 'tableAction'],
  doc: 'A row action: `fn(row, { tableId, viewId, rowId })`, with the `eidos` global.',
  fields: {
    name: { type: 'string', property: 'name', doc: 'The name in the menu of a row.' },
    description: { type: 'string', property: 'description', expected: true, doc: 'What it does to a row.' },
    tableId: { type: 'string', property: 'table', doc: 'The only table whose rows offer it.' },
  },
  grantable: true,
  input: 'rows',
  synchronous: false,
  globals: ['eidos'],
  forAgents: false,
  sqlFunction: false,
  parameters: 'row, context',
  parameterTypes: ['Toolcrib.Row', 'Toolcrib.ActionContext'],
  template: {
    id: 'action',
    label: { en: 'Row action', zh: '行操作' },
    detail: { en: 'Runs on the rows that you select in a table', zh: '对表格中选中的行运行' },
    text: templateText,
    tryIt: (name) => `toolcrib action ${name} --db FILE --table TABLE --row ID`,
  },
  editor: { title: { en: 'Row Actions', zh: '行操作' }, icon: 'zap', runCommand: 'toolcrib.runAction' },
};
