import path from 'node:path';
import type { ImportChoices } from './choices';
import { DataFault, quoted } from './table';

export function tableNameOf(file: string): string {
  const words = path
    .parse(file)
    .name.normalize()
    .match(/[\p{L}\p{M}\p{N}_]+/gu) ?? ['data'];
  // SQLite keeps names that begin with sqlite_ for itself.
  return words.join('_').replace(/^(?=\d|sqlite_)/i, '_');
}

/** Numbers the repeats of a name. A name that stands once is never changed. */
export function distinctNames(names: string[], keyOf: (name: string) => string): string[] {
  const taken = new Set(names.map(keyOf));
  const counts = new Map<string, number>();
  return names.map((name) => {
    let count = (counts.get(keyOf(name)) ?? 0) + 1;
    while (count > 1 && taken.has(keyOf(`${name}_${count}`))) count++;
    counts.set(keyOf(name), count);
    const distinct = count === 1 ? name : `${name}_${count}`;
    taken.add(keyOf(distinct));
    return distinct;
  });
}

/** Names that SQLite accepts for one table: none empty, and none repeated, whatever its case. */
export function columnNames(headers: (string | null)[], detected: string[]): string[] {
  const given = headers.map((header) =>
    (header ?? '')
      .normalize()
      .replace(/[\u200B\uFEFF]/g, '')
      .replace(/[\s\0]+/g, ' ')
      .trim(),
  );
  const filled = given.map((name, index) => name || `column${index + 1}`);
  const names = distinctNames(filled, (name) => name.toLowerCase());
  names.forEach((name, index) => {
    const header = given[index];
    if (name === header) return;
    detected.push(`${header ? `the repeated header ${quoted(header)}` : 'an empty header'} became ${name}`);
  });
  return names;
}

/** The positions of the columns that `text` names. As in SQL, case does not count. */
export function textColumns(names: string[], choices: ImportChoices, detected: string[]): Set<number> {
  const positions = new Set<number>();
  for (const wanted of choices.text ?? []) {
    const position = names.findIndex((name) => name.toLowerCase() === wanted.normalize().toLowerCase());
    const lack = `no column ${quoted(wanted)} to keep as text`;
    if (position >= 0) positions.add(position);
    else if (choices.textIsShared) detected.push(lack);
    else
      throw new DataFault(`there is ${lack}.`, `Name one of ${names.slice(0, 30).map(quoted).join(', ')}.`);
  }
  return positions;
}
