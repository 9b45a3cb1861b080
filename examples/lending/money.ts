export const meta = {
  type: 'field',
  funcName: 'money',
  field: { name: 'money', description: 'An amount in euros' },
};

export function money() {
  return {
    parse(text: string): number {
      const amount = /^€? ?(\d+(?:\.\d\d?)?)$/.exec(text.trim())?.[1];
      if (amount === undefined) throw new Error('Write an amount such as €4.50.');
      return Number(amount);
    },
    format: (euros: number): string => `€${Number(euros).toFixed(2)}`,
  };
}
