import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../base/paths';
import { hasSourceExtension } from '../../base/source-files';

const QUIET_MS = 50;
const LEAST_POLL_MS = 1000;
/** The pause between polls is this many times as long as a walk takes. */
const POLL_RATIO = 100;
const MOST_WATCHED = 512;
/** Past this many changes at once, as in a checkout, one walk is cheaper. */
const MOST_CHANGES = 50;
/** Beside source files: manuals, ignore rules and toolcrib.json. */
const ALSO_RELEVANT = /\.(?:manual\.md|gitignore)$|^toolcrib\.json$/;
/** A name with no extension. It matters only where it comes or goes. */
const MAY_BE_FOLDER = /^\.?[^.]*$/;

export interface Search {
  /** False for the poll. */
  sawChange: boolean;
  /** The only paths that need a look. Without them, the whole tree does. */
  changed?: string[];
}

/**
 * Says when to search for scripts again. A recursive watch would cover every node_modules, so the folders on
 * the way to a script are watched, and a slow poll finds the rest, also where a file system sends no events.
 */
export class ScriptWatcher {
  private readonly watchers = new Map<string, fs.FSWatcher>();
  private poll: NodeJS.Timeout | undefined;
  private quiet: NodeJS.Timeout | undefined;
  /** Null stands for a change that the system did not name. */
  private readonly changed = new Set<string | null>();
  private lastWalkMs = 0;
  private disposed = false;

  /** @param search never rejects */
  constructor(
    private readonly root: string,
    private readonly search: (search: Search) => Promise<void>,
  ) {}

  /** Call it after every search, with what that found, and how long it took if it was of the whole tree. */
  follow(files: readonly string[], walkMs?: number): void {
    if (this.disposed) return;
    const folders = new Set([this.root]);
    for (const file of files) {
      let folder = path.dirname(file);
      do folders.add(folder);
      while (!folders.has((folder = path.dirname(folder))) && isInside(folder, this.root));
    }
    for (const folder of [...this.watchers.keys()]) if (!folders.has(folder)) this.unwatch(folder);
    for (const folder of [...folders].slice(0, MOST_WATCHED)) this.watch(folder);
    if (walkMs === undefined) return;
    // A walk that had to read scripts says little about what the next will cost.
    const pauseMs = Math.max(LEAST_POLL_MS, Math.min(walkMs, this.lastWalkMs) * POLL_RATIO);
    this.lastWalkMs = walkMs;
    clearTimeout(this.poll);
    this.poll = setTimeout(() => void this.search({ sawChange: false }), pauseMs);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.poll);
    clearTimeout(this.quiet);
    for (const folder of [...this.watchers.keys()]) this.unwatch(folder);
  }

  private watch(folder: string): void {
    if (this.watchers.has(folder)) return;
    try {
      const watcher = fs.watch(folder, (event, name) => {
        const isRelevant =
          !name ||
          hasSourceExtension(name) ||
          ALSO_RELEVANT.test(name) ||
          (event === 'rename' && MAY_BE_FOLDER.test(name));
        if (!isRelevant) return;
        this.changed.add(name ? path.join(folder, name) : null);
        this.quiet ??= setTimeout(() => this.report(), QUIET_MS);
      });
      watcher.on('error', () => this.unwatch(folder));
      this.watchers.set(folder, watcher);
    } catch {
      // It has gone, or the system is out of watches. The poll covers both.
    }
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  private report(): void {
    const changed = [...this.changed];
    this.changed.clear();
    this.quiet = undefined;
    const isKnown = changed.length <= MOST_CHANGES && changed.every((file) => file !== null);
    void this.search({ sawChange: true, changed: isKnown ? changed : undefined });
  }
}
