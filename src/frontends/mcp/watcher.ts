import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../base/paths';
import { hasSourceExtension } from '../../base/source-files';

const QUIET_MS = 50;
const LEAST_POLL_MS = 1000;
/** The pause between polls is this many times as long as a search takes. */
const POLL_RATIO = 100;
const MOST_WATCHED = 512;
/** Beside source files: manuals, ignore rules, toolcrib.json, and a name with no extension, which may be a folder. */
const ALSO_RELEVANT = /\.(?:manual\.md|gitignore)$|^toolcrib\.json$|^\.?[^.]*$/;

/**
 * Says when to search for scripts again. A recursive watch would cover every node_modules, so the folders on
 * the way to a script are watched, and a slow poll finds the rest, also where a file system sends no events.
 */
export class ScriptWatcher {
  private readonly watchers = new Map<string, fs.FSWatcher>();
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private sawChange = false;
  private lastSearchMs = 0;
  private disposed = false;

  /** @param search never rejects */
  constructor(
    private readonly root: string,
    private readonly search: (sawChange: boolean) => Promise<void>,
  ) {}

  /** Call it after every search, with what that found and how long it took. */
  follow(files: readonly string[], searchMs: number): void {
    if (this.disposed) return;
    const folders = new Set([this.root]);
    for (const file of files) {
      let folder = path.dirname(file);
      do folders.add(folder);
      while (!folders.has((folder = path.dirname(folder))) && isInside(folder, this.root));
    }
    for (const folder of [...this.watchers.keys()]) if (!folders.has(folder)) this.unwatch(folder);
    for (const folder of [...folders].slice(0, MOST_WATCHED)) this.watch(folder);
    // A search that had to read scripts says little about what the next will cost.
    this.searchWithin(Math.max(LEAST_POLL_MS, Math.min(searchMs, this.lastSearchMs) * POLL_RATIO));
    this.lastSearchMs = searchMs;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    for (const folder of [...this.watchers.keys()]) this.unwatch(folder);
  }

  private watch(folder: string): void {
    if (this.watchers.has(folder)) return;
    try {
      const watcher = fs.watch(folder, (_event, name) => {
        if (name && !hasSourceExtension(name) && !ALSO_RELEVANT.test(name)) return;
        this.sawChange = true;
        this.searchWithin(QUIET_MS);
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

  private searchWithin(delayMs: number): void {
    if (performance.now() + delayMs >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = performance.now() + delayMs;
    this.timer = setTimeout(() => {
      const { sawChange } = this;
      [this.dueAt, this.sawChange] = [Infinity, false];
      void this.search(sawChange);
    }, delayMs);
  }
}
