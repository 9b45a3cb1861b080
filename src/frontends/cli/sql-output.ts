import { randomUUID } from 'node:crypto';
import { counted } from '../../base/words';
import type { Outcome } from '../../model/outcome';
import type { SqlValue } from '../../model/sql';
import { plainText } from '../../sql/export/row-formatter';
import type { QueryResult } from '../../sql/query-types';
import { columns } from './columns';
import { toJson } from './text';

/** JSON in which a 64-bit integer has all its digits. `JSON.stringify` can write no such number. */
export function exactJson(outcome: Outcome<QueryResult[]>): string {
  const mark = randomUUID();
  const exact = (value: SqlValue) => {
    if (value instanceof Uint8Array) return { type: 'Buffer', base64: Buffer.from(value).toString('base64') };
    return typeof value === 'bigint' || value === Infinity || value === -Infinity
      ? mark + plainText(value)
      : value;
  };
  const value = (outcome.value as QueryResult[] | undefined)?.map((result) => ({
    ...result,
    rows: result.rows.map((row) => row.map(exact)),
  }));
  return toJson({ ...outcome, value }).replace(new RegExp(`"${mark}([^"]*)"`, 'g'), '$1');
}

/** Empty for a statement that gave and changed nothing. */
export function tableOf({ columns: names, rows, changes }: QueryResult): string {
  if (names.length === 0) return changes > 0 ? `${counted(changes, 'row')} changed\n` : '';
  const cells = rows.map((row) => row.map((value) => (value === null ? 'NULL' : plainText(value))));
  const rule = names.map((name) => '-'.repeat(Math.min(name.length, 40) || 1));
  return `${columns([names, rule, ...cells]).join('\n')}\n(${counted(rows.length, 'row')})\n`;
}
