export const meta = {
  type: 'action',
  funcName: 'extendLoan',
  action: {
    name: 'Extend by a week',
    description: 'Moves the due date of a loan seven days on',
  },
};

interface Loan {
  id: number;
  due: string;
  returned: string | null;
}

export async function extendLoan(loan: Loan, { tableId, rowId }: { tableId: string; rowId: string }) {
  // A throw takes back the changes to every selected row, not only to this one.
  if (tableId !== 'loans') throw new Error(`Only a loan can be extended, and this is a row of ${tableId}.`);
  if (loan.returned !== null) throw new Error(`Loan ${loan.id} came back on ${loan.returned}.`);

  const date = new Date(loan.due);
  date.setUTCDate(date.getUTCDate() + 7);
  const due = date.toISOString().slice(0, 10);
  await eidos.currentSpace.table(tableId).rows.update(rowId, { due });
  return { success: true, due };
}
