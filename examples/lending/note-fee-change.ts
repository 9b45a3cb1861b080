export const meta = {
  type: 'event',
  funcName: 'noteFeeChange',
  event: {
    name: 'note-fee-change',
    description: 'Keeps the history of each fee',
    table: 'tools',
    on: ['update'],
    database: 'lending.db',
  },
};

interface Tool {
  name: string;
  daily_fee: number;
}

export async function noteFeeChange({ row, old }: { row: Tool; old: Tool }) {
  if (row.daily_fee === old.daily_fee) return;
  const data = { tool: row.name, old_fee: old.daily_fee, new_fee: row.daily_fee };
  await eidos.currentSpace.table('fee_changes').create({ data });
}
