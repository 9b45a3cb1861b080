import path from 'node:path';
import { version } from '../../package.json';
import { statOf } from '../base/real-path';
import { formatOf } from '../formats';
import type { Script } from '../model/script';
import { DiskCache } from '../store/disk-cache';

interface Note {
  question: Script;
  /** Whether the answer had any script. */
  wasFruitful: boolean;
}

/** An answer of this process, which may rest on one call's own variables and so be kept nowhere else. */
export interface Heard {
  answer: Script;
  isCurrent(): boolean;
}

/** The files that a guest was asked about, for scripts that their syntax does not show. Runs nothing. */
export class Inquiries {
  private readonly cache?: DiskCache;
  private readonly key: string;
  private stored?: { text: string | undefined; notes: Map<string, Note> };
  private readonly heard = new Map<string, Heard>();
  private readonly found = new WeakMap<Script, Script[]>();

  constructor(
    root: string,
    cacheFolder: string | undefined,
    private readonly described: (question: Script) => Script | undefined = () => undefined,
  ) {
    if (cacheFolder) this.cache = new DiskCache(path.join(cacheFolder, 'inquiries'));
    this.key = JSON.stringify([version, root]);
  }

  /** Takes in what other processes have asked. */
  reload(): Map<string, Note> {
    const text = this.cache?.get(this.key);
    if (!this.stored || (text !== undefined && text !== this.stored.text))
      this.stored = { text, notes: new Map(JSON.parse(text ?? '[]') as [string, Note][]) };
    return this.stored.notes;
  }

  noteOn(file: string): Note | undefined {
    return (this.stored?.notes ?? this.reload()).get(file);
  }

  /** The question about a file that did not load, perhaps for want of a grant or a variable. */
  unansweredAbout(file: string): Script | undefined {
    return this.scriptsOf(file) ? undefined : this.noteOn(file)?.question;
  }

  /** The same array until the answer changes. Undefined where there is no answer that still holds. */
  scriptsOf(file: string): Script[] | undefined {
    const { question } = this.noteOn(file) ?? {};
    const heard = this.heard.get(file);
    const answer = question && (heard?.isCurrent() ? heard.answer : this.described(question));
    if (!answer) return undefined;
    if (!this.found.has(answer))
      this.found.set(answer, formatOf(question).inquiry!.scriptsIn(question, answer));
    return this.found.get(answer);
  }

  /** Without `heard`, the file could not be loaded. */
  note(question: Script, heard?: Heard): void {
    const { file } = question;
    const notes = this.reload();
    if (heard) this.heard.set(file, heard);
    else this.heard.delete(file);
    const wasFruitful = !!notes.get(file)?.wasFruitful;
    notes.set(file, { question, wasFruitful });
    if (heard) notes.set(file, { question, wasFruitful: !!this.scriptsOf(file)?.length });
    this.save(notes);
  }

  /** A file that had tools is asked again at its new path. */
  follow(from: string, to: string): void {
    const { question, wasFruitful } = this.noteOn(from) ?? {};
    if (question && wasFruitful)
      this.save(this.reload().set(to, { question: { ...question, file: to }, wasFruitful }));
  }

  private save(notes: Map<string, Note>): void {
    this.cache?.set(this.key, JSON.stringify([...notes].filter(([noted]) => statOf(noted))));
  }
}

/** Leaves out a script that is another's, exported again from a second file. */
export function withoutReexports(scripts: Script[]): Script[] {
  if (!scripts.some(({ sameAs }) => sameAs)) return scripts;
  const distanceOf = new Map<string, number>(
    scripts.flatMap(({ file, export: exported, otherExports = [], sameAs = [] }) =>
      [exported, ...otherExports].map((one) => [`${file}#${one}`, sameAs.length] as const),
    ),
  );
  return scripts.filter(
    ({ sameAs = [] }) => !sameAs.some((id) => (distanceOf.get(id) ?? Infinity) < sameAs.length),
  );
}
