import { isBlank, recordsOf, type TextRecord } from './records';
import { DataFault } from './table';

/** Where two fit equally well the earlier wins: values often hold commas, and seldom tabs. */
export const SEPARATORS: Record<string, string> = {
  '\t': 'tabs',
  ';': 'semicolons',
  ',': 'commas',
  '|': 'bars',
};

/** Splits nothing. */
export const NO_SEPARATOR = '\0';

const SAMPLE_RECORDS = 200;

/** The first records that are not blank, up to the first fault. */
export function sampleOf(text: string, separator: string): { records: TextRecord[]; fault?: DataFault } {
  const records: TextRecord[] = [];
  try {
    for (const record of recordsOf(text, separator)) {
      if (!isBlank(record) && records.push(record) === SAMPLE_RECORDS) break;
    }
  } catch (thrown) {
    if (!(thrown instanceof DataFault) || thrown.code === 'TOO_LARGE') throw thrown;
    return { records, fault: thrown };
  }
  return { records };
}

export function commonest(numbers: number[]): { value: number; count: number } {
  const counts = new Map<number, number>();
  for (const value of numbers) counts.set(value, (counts.get(value) ?? 0) + 1);
  const [value = 0, count = 0] = [...counts].sort(([a, m], [b, n]) => n - m || b - a)[0] ?? [];
  return { value, count };
}

const isSplitNumber = ({ fields }: TextRecord): boolean => /^-?[\d.]+(?:,\d+)?$/.test(fields.join());

/** How well a separator explains the text. Zero means that it only happens to occur in some values. */
function fitOf(text: string, separator: string): number {
  const { records, fault } = sampleOf(text, separator);
  const first = records.findIndex(({ fields }) => fields.length > 1);
  if (first === -1) return 0;
  const body = records.slice(first);
  const widths = body.map(({ fields }) => fields.length).filter((width) => width > 1);
  if (first > 0 && (widths.length < 2 || widths.length < body.length * 0.8)) return 0;
  if (first > 0 && separator === ',' && body.every(isSplitNumber)) return 0;
  const strayQuotes = body.filter(({ fields }) => fields.some((field) => /^".*"./.test(field ?? ''))).length;
  const { count } = commonest(widths);
  // In a file of few rows, the lines inside one quoted value could otherwise outnumber them.
  const isRegular = count === records.length && count > 1 && !fault;
  return (widths.length + count - strayQuotes / 2) * (isRegular ? 2 : 1);
}

export function separatorOf(text: string): string {
  const start = text.slice(0, 1 << 20);
  const fits = Object.keys(SEPARATORS).map((separator) => ({ separator, fit: fitOf(start, separator) }));
  const best = fits.reduce((a, b) => (b.fit > a.fit ? b : a));
  return best.fit > 0 ? best.separator : NO_SEPARATOR;
}
