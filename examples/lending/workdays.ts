export const meta = {
  type: 'udf',
  funcName: 'workdays',
  udf: {
    name: 'workdays',
    description: 'Counts Mondays to Fridays after one date, up to and including another',
    deterministic: true,
  },
};

const DAY_MS = 86_400_000;

export function workdays(from: string | null, to: string | null): number | null {
  if (from === null || to === null) return null;
  const [start, end] = [Date.parse(from), Date.parse(to)];
  if (Number.isNaN(start + end))
    throw new Error(`Expected two dates like 2025-03-31, not ${from} and ${to}.`);

  let count = 0;
  for (let day = start + DAY_MS; day <= end; day += DAY_MS) {
    const weekday = new Date(day).getUTCDay();
    if (weekday !== 0 && weekday !== 6) count++;
  }
  return count;
}
