export const meta = {
  type: 'validator',
  funcName: 'fairFee',
  validator: {
    name: 'fair-fee',
    description: 'Keeps the fee of a tool within the limit of the workshop',
    table: 'tools',
    database: 'lending.db',
  },
};

export function fairFee(tool: { daily_fee: number }) {
  return tool.daily_fee <= 20 ? true : { daily_fee: 'No tool costs more than €20 a day.' };
}
