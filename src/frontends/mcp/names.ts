import { createHash } from 'node:crypto';
import { shownPath } from '../../catalog/names';
import { stemOf } from '../../formats/recognise';
import type { Script } from '../../model/script';

type Named = Pick<Script, 'name' | 'file'>;

const LONGEST = 64;
const HASH_LENGTH = 6;

function simplified(text: string): string {
  const latin = text.normalize('NFKD').replace(/\p{M}/gu, '');
  return latin.replace(/^[^\w-]+|[^\w-]+$/g, '').replace(/[^\w-]+/g, '_');
}

/** What every model's API takes: ASCII letters, digits, `_` and `-`, and no digit or dash first. */
function validName({ name, file }: Named): string {
  const simple = [name, stemOf(file)].map(simplified).find((text) => /[a-z\d]/i.test(text)) ?? 'tool';
  return simple.replace(/^(?=[\d-])/, '_').slice(0, LONGEST);
}

/** A valid name for each script. Those that would share one are told apart by their files, so a name is stable. */
export function uniqueNames(scripts: readonly Named[], root: string): string[] {
  const wanted = scripts.map(validName);
  const rivals = new Map<string, Named[]>();
  wanted.forEach((name, at) =>
    rivals.set(name.toLowerCase(), [...(rivals.get(name.toLowerCase()) ?? []), scripts[at]!]),
  );
  const taken = new Set(rivals.keys());
  return wanted.map((name, at) => {
    const all = rivals.get(name.toLowerCase())!;
    const rightful = all.length === 1 ? all : all.filter((script) => script.name === name);
    if (rightful.length === 1 && rightful[0] === scripts[at]) return name;
    for (let seed = shownPath(scripts[at]!.file, root); ; seed += '+') {
      const hash = createHash('sha256').update(seed).digest('hex').slice(0, HASH_LENGTH);
      const unique = `${name.slice(0, LONGEST - HASH_LENGTH - 1)}_${hash}`;
      if (taken.size < taken.add(unique.toLowerCase()).size) return unique;
    }
  });
}
