import path from 'node:path';
import { version } from '../../package.json';
import { tryOr } from '../base/errors';
import { hashOf } from '../base/hash';
import { LIMITS } from '../base/limits';
import { scriptId, type Script } from '../model/script';
import { DiskCache } from '../store/disk-cache';
import { FileSnapshot } from '../store/file-snapshot';
import type { Store } from '../store/store';

/** Raise it when a guest would give another answer for the same files. */
const DESCRIBER_VERSION = 1;

interface Entry {
  /** Of the script as its syntax shows it, and of its stored variables. */
  question: string;
  /** Each file that decided the answer, also by being absent. */
  fingerprints: Record<string, string>;
  answer: Script;
}

function fingerprintOf({ bytes, stats }: FileSnapshot): string {
  if (bytes) return hashOf(bytes.toString('latin1'));
  return stats ? 'present' : 'absent';
}

/** What guests have said about scripts with computed metadata. An answer holds until a file behind it changes. */
export class Descriptions {
  private readonly disk: DiskCache;
  private readonly entries = new Map<string, Entry>();
  private readonly seen = new Map<string, { snapshot: FileSnapshot; fingerprint: string }>();
  private readonly listeners = new Set<() => void>();

  constructor(private readonly store: Store) {
    this.disk = new DiskCache(path.join(store.cacheFolder, 'descriptions'));
  }

  /** Runs nothing. */
  get(script: Script): Script | undefined {
    if (script.computed.length === 0 || script.error) return undefined;
    const key = this.keyOf(script);
    const kept = this.entries.get(key);
    if (kept && this.holds(kept, script)) return kept.answer;
    // Another process may have asked since.
    const stored = JSON.parse(this.disk.get(key) ?? 'null') as Entry | null;
    if (!stored || !this.holds(stored, script)) return undefined;
    this.entries.set(key, stored);
    return stored.answer;
  }

  set(script: Script, answer: Script, sources: Iterable<FileSnapshot>): void {
    const fingerprints = Object.fromEntries([...sources].map((one) => [one.file, fingerprintOf(one)]));
    const entry: Entry = { question: this.questionOf(script), fingerprints, answer };
    this.entries.set(this.keyOf(script), entry);
    this.disk.set(this.keyOf(script), JSON.stringify(entry));
    for (const listener of [...this.listeners]) listener();
  }

  onDidChange(listener: () => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  private keyOf(script: Script): string {
    return JSON.stringify([version, DESCRIBER_VERSION, scriptId(script)]);
  }

  private questionOf(script: Script): string {
    // A damaged file of variables is reported by the run that needs it.
    const variables = tryOr(() => this.store.variables.get(script.file), undefined);
    return hashOf(JSON.stringify([script, variables]));
  }

  private holds({ question, fingerprints }: Entry, script: Script): boolean {
    return (
      Object.entries(fingerprints).every(
        ([file, fingerprint]) => this.fingerprintNow(file) === fingerprint,
      ) && question === this.questionOf(script)
    );
  }

  private fingerprintNow(file: string): string {
    const known = this.seen.get(file);
    if (known?.snapshot.isCurrent()) return known.fingerprint;
    const snapshot = new FileSnapshot(file, LIMITS.sourceBytes);
    const fingerprint = fingerprintOf(snapshot);
    this.seen.set(file, { snapshot, fingerprint });
    return fingerprint;
  }
}
