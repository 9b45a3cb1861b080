export const meta = {
  type: 'udf',
  funcName: 'median',
  udf: { name: 'median', description: 'The middle one of the numbers of a group', aggregate: true },
};

export function median() {
  const numbers: number[] = [];
  return {
    step(value: number | null) {
      if (value !== null) numbers.push(value);
    },
    result() {
      numbers.sort((a, b) => a - b);
      const middle = (numbers.length - 1) / 2;
      return numbers.length === 0 ? null : (numbers[Math.floor(middle)] + numbers[Math.ceil(middle)]) / 2;
    },
  };
}
