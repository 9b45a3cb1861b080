import type { GridStrings, GridValue } from '../../../protocol/grid';

interface ShownValue {
  kind: 'null' | 'number' | 'text' | 'empty' | 'blob';
  text: string;
}

export function fill(template: string, ...values: string[]): string {
  return template.replace(/\{(\d)\}/g, (_, index: string) => values[Number(index)] ?? '');
}

/** Line breaks and other control characters would be invisible in a row of one line. */
function withControlsShown(text: string): string {
  return text.replace(/\r\n|\p{Cc}/gu, (control) => {
    if (control.endsWith('\n')) return '↵';
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : '\ufffd';
  });
}

export function shownValue(value: GridValue, strings: Pick<GridStrings, 'emptyText' | 'blob'>): ShownValue {
  if (value === null) return { kind: 'null', text: 'NULL' };
  if (value === '') return { kind: 'empty', text: strings.emptyText };
  if (typeof value === 'string') return { kind: 'text', text: withControlsShown(value) };
  if (typeof value === 'number') return { kind: 'number', text: String(value) };
  if ('text' in value)
    return { kind: numberIn(value) === undefined ? 'text' : 'number', text: withControlsShown(value.text) };
  if ('digits' in value) return { kind: 'number', text: value.digits };
  const more = value.hex.length < value.bytes * 2 ? '…' : '';
  return { kind: 'blob', text: `${fill(strings.blob, String(value.bytes))} ${value.hex}${more}`.trim() };
}

export function numberIn(value: GridValue | undefined): number | undefined {
  if (typeof value === 'number') return value;
  if (!value || typeof value !== 'object') return undefined;
  return 'stored' in value ? numberIn(value.stored) : 'digits' in value ? Number(value.digits) : undefined;
}

/** Whether a column has a number, and besides numbers only NULL. */
export function isNumeric(rows: GridValue[][], column: number): boolean {
  const values = rows.map((row) => row[column]).filter((value) => value !== null);
  return values.length > 0 && values.every((value) => numberIn(value) !== undefined);
}
