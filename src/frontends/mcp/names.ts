import { hashOf } from '../../base/hash';
import { shownPath } from '../../catalog/names';
import { FORMATS } from '../../formats';
import { scriptId, stemOf, type Script } from '../../model/script';

type Named = Pick<Script, 'name' | 'file' | 'export'> & { format?: string };

const LONGEST = 64;
const HASH_LENGTH = 6;

function simplified(text: string): string {
  const latin = text.normalize('NFKD').replace(/\p{M}/gu, '');
  return latin.replace(/^[^\w-]+|[^\w-]+$/g, '').replace(/[^\w-]+/g, '_');
}

/** What every model's API takes: ASCII letters, digits, `_` and `-`, and no digit or dash first. */
export function validName({ name, file }: Named): string {
  const simple = [name, stemOf(file)].map(simplified).find((text) => /[a-z\d]/i.test(text)) ?? 'tool';
  return simple.replace(/^(?=[\d-])/, '_').slice(0, LONGEST);
}

const yieldsName = ({ format }: Named) => FORMATS.some((one) => one.name === format && one.yieldsName);

/** A valid name for each script. Those that would share one are told apart by their files, so a name is stable. */
export function uniqueNames(scripts: readonly Named[], root: string): string[] {
  const wanted = scripts.map(validName);
  const byName = new Map<string, Named[]>();
  wanted.forEach((name, at) =>
    byName.set(name.toLowerCase(), [...(byName.get(name.toLowerCase()) ?? []), scripts[at]!]),
  );
  const taken = new Set(byName.keys());
  return wanted.map((name, at) => {
    const all = byName.get(name.toLowerCase())!;
    // Among scripts that share a name, the one whose own name needed no change keeps it.
    const entitled = all.every(yieldsName) ? all : all.filter((script) => !yieldsName(script));
    const owners = entitled.length === 1 ? entitled : entitled.filter((script) => script.name === name);
    if (owners.length === 1 && owners[0] === scripts[at]) return name;
    for (let seed = shownPath(scriptId(scripts[at]!), root); ; seed += '+') {
      const hash = hashOf(seed).slice(0, HASH_LENGTH);
      const unique = `${name.slice(0, LONGEST - HASH_LENGTH - 1)}_${hash}`;
      if (taken.has(unique.toLowerCase())) continue;
      taken.add(unique.toLowerCase());
      return unique;
    }
  });
}
