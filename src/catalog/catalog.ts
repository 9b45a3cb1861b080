import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Semaphore } from '../base/semaphore';
import { LIMITS } from '../base/limits';
import { isInside } from '../base/paths';
import { isFolder, realPathOf } from '../base/real-path';
import type { Reading } from '../formats/read';
import { isSourceFile } from '../formats/recognise';
import type { Script } from '../model/script';
import { CONFIG_FILE } from '../model/server';
import { FileSnapshot } from '../store/file-snapshot';
import { discover, isDiscoverable } from './discovery';
import { Inquiries, withoutReexports } from './inquiries';
import {
  ambiguousName,
  byName,
  noSingleScript,
  notAScript,
  notFound,
  scriptsExportedAs,
  scriptsNamed,
} from './names';
import { oversizedScript, ScriptReader } from './reader';
import { ServerList } from './server-list';
import { SourceFile, type Saved } from './source-file';

const TOOL_SCHEME = '@tool://';
/** How long a walk may keep the event loop to itself. */
const SLICE_MS = 15;

const looksLikePath = (target: string) => !target.startsWith(TOOL_SCHEME) && /[\\/]|\.\w+$/.test(target);

export interface CatalogOptions {
  root: string;
  /** More folders to search, outside the root. */
  toolFolders?: readonly string[];
  unsavedText?: (file: string) => string | undefined;
  cacheFolder?: string;
  /** Real paths. Where given, these are all the scripts' files, and no folder is searched. */
  files?: readonly string[];
  /** The script as a guest last described it, if that still holds. */
  described?: (script: Script) => Script | undefined;
}

export interface Resolved extends Saved {
  /** The root or tool folder that the script lies in, else its own directory. */
  folder: string;
}

/** A workspace's scripts. It watches nothing itself: whoever does calls refresh(). */
export class Catalog {
  readonly servers: ServerList;
  readonly inquiries: Inquiries;
  private readonly root: string;
  private readonly reader: ScriptReader;
  /** By real path; also holds files that were only named to resolve(). */
  private readonly files = new Map<string, SourceFile>();
  /** The files that discovery finds, by the path that it reaches them through. */
  private members = new Map<string, SourceFile>();
  private hasWalked = false;
  private scripts: Script[] = [];
  private readonly resolved = new Map<string, { result: Resolved; link?: string }>();
  private readonly listeners = new Set<() => void>();
  private readonly scanListeners = new Set<(wasWalk: boolean) => void>();
  /** One change at a time, so that an older reading never replaces a newer one. */
  private readonly mutex = new Semaphore(1);

  constructor(private options: CatalogOptions) {
    this.root = realPathOf(options.root) ?? path.resolve(options.root);
    this.reader = new ScriptReader(options.cacheFolder);
    this.servers = new ServerList(this.root, options.cacheFolder, () => this.publish());
    this.inquiries = new Inquiries(this.root, options.cacheFolder, options.described);
  }

  /** Walks the disk, reading only the files that changed. Unsaved text counts. `onRead` sees each parse. */
  list(onRead?: (reading: Reading) => void): Promise<Script[]> {
    return this.mutex.run('', undefined, async () => {
      this.reader.onRead = onRead;
      await this.walk().finally(() => (this.reader.onRead = undefined));
      return this.scripts;
    });
  }

  /** Searches these tool folders from now on, in place of the earlier ones. */
  setToolFolders(toolFolders: readonly string[]): Promise<Script[]> {
    this.options = { ...this.options, toolFolders };
    this.resolved.clear();
    return this.list();
  }

  /** The files of `current()` and those that only look like scripts, each with a number that its edits change. */
  candidates(): Map<string, number> {
    const entries = [...this.members.values()].filter(({ isCandidate }) => isCandidate);
    const all = [...entries, ...(this.servers.exists ? [this.servers] : [])];
    return new Map(all.map(({ file, revision }) => [file, revision]));
  }

  /** The parse of this very text, if it was the last that the catalog read. */
  readingOf(file: string, text: string): Reading | undefined {
    const { latest } = this.reader;
    return latest?.file === file && latest.text === text ? latest : undefined;
  }

  /** What the last list() or refresh() found. */
  current(): Script[] {
    return this.scripts;
  }

  /** Takes note that a file, a folder or a .gitignore changed, appeared or went. */
  refresh(changed: string): Promise<void> {
    return this.mutex.run('', undefined, async () => {
      const file = this.locate(changed);
      const real = realPathOf(file);
      if (this.affectsMany(file, real)) return this.walk();
      if (this.servers.update()) this.publish();
      const known = this.members.get(file) ?? this.files.get(real ?? file);
      const isFound =
        !!real && this.folders().some((folder) => isDiscoverable(folder, file, false, this.servers.filter));
      const wasCandidate = known?.isCandidate;
      const entry = isFound ? this.fileAt(real) : known;
      await entry?.update(this.unsavedText);
      if (entry && isFound) this.members.set(file, entry);
      else this.members.delete(file);
      if (wasCandidate || entry?.isCandidate) this.publish();
    });
  }

  /** As `list()`, for a caller that knows which paths have changed. It walks only where one of them calls for it. */
  async listAfter(changed: readonly string[]): Promise<Script[]> {
    // One outside the folders is reached through a link, by a path that only a walk finds.
    const needsWalk = (file: string) =>
      !this.folders().some((folder) => isInside(file, folder)) || this.affectsMany(file, realPathOf(file));
    if (!this.hasWalked || changed.some(needsWalk)) return this.list();
    // What a guest reported may rest on any file that it imported.
    const reported = [...this.inquiries.reload().keys()].filter((file) => this.files.get(file)?.isOutdated);
    for (const file of new Set([...changed, ...reported])) await this.refresh(file);
    return this.scripts;
  }

  onDidChange(listener: () => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  /** Told whenever scripts were looked at, also where `current()` stays the same, as after an edit to code. */
  onDidScan(listener: (wasWalk: boolean) => void): { dispose(): void } {
    this.scanListeners.add(listener);
    return { dispose: () => void this.scanListeners.delete(listener) };
  }

  /** The script that a name, `@tool://name`, file or `scriptId` stands for, as it is on disk now. */
  async resolve(target: string, forCall = false): Promise<Resolved> {
    const served = this.servers.resolve(target.replace(TOOL_SCHEME, ''), forCall);
    if (!served) return this.resolveScript(target);
    if (target !== served.script.server?.name) return served;
    // A script keeps a name that it shares with a server.
    return this.resolveScript(target).then(
      (found) => (found.script.name === target ? found : served),
      () => served,
    );
  }

  /** For a caller that needs names only to word a hint. */
  async listOnce(): Promise<void> {
    if (!this.hasWalked) await this.list().catch(() => undefined);
  }

  /** A target that means this server, given the scripts of the last walk. */
  targetOfServer(name: string): string {
    const isTaken = this.savedScripts().some((script) => script.name === name);
    return isTaken ? `${CONFIG_FILE}#${name}` : name;
  }

  private async resolveScript(target: string): Promise<Resolved> {
    const known = this.resolved.get(target);
    const isSameFile = known && (!known.link || realPathOf(known.link) === known.result.script.file);
    if (isSameFile && known.result.source.isCurrent()) return known.result;

    const isPath = looksLikePath(target);
    const { given, real, exported } = this.fileNamedBy(target, isPath);
    const { script, source } = await this.mutex.run('', undefined, () =>
      real ? this.resolveFile(real, exported) : this.resolveName(target, isPath),
    );
    const folder = this.folderOf(script.file);
    const same = [...this.resolved.values()].find(({ result }) => result.script === script);
    const result = same?.result ?? { script, source, folder };
    this.resolved.set(target, { result, link: real && real !== given ? given : undefined });
    return result;
  }

  /** The same, but a file stands for all its scripts. */
  async resolveAll(target: string): Promise<Script[]> {
    const servers = this.servers.startedBy(target);
    if (servers.length > 0) return servers;
    const { real, exported } = this.fileNamedBy(target, looksLikePath(target));
    const resolving = this.resolve(target);
    await resolving.catch(() => undefined);
    const saved = real && exported === undefined ? this.savedIn(real) : [];
    return saved.length > 1 ? saved : [(await resolving).script];
  }

  /** The real path of the file that a target names, if it names one. */
  fileOf(target: string): string | undefined {
    return this.fileNamedBy(target, looksLikePath(target)).real;
  }

  /** The root or tool folder that a file lies in, else its own directory. */
  folderOf(file: string): string {
    return this.folders().find((candidate) => isInside(file, candidate)) ?? path.dirname(file);
  }

  /** The files of the last walk that may have scripts out of sight. `isWanted`: it is more than a format's guess. */
  filesToAsk(): { file: string; isWanted: boolean }[] {
    const isWanted = (file: string) =>
      this.servers.filter.includes(file) || !!this.inquiries.noteOn(file)?.wasFruitful;
    const due = [...this.members.values()].filter(
      ({ file, isCandidate, saved }) => (isCandidate && saved.length === 0) || isWanted(file),
    );
    return [...new Set(due)].map(({ file }) => ({ file, isWanted: isWanted(file) }));
  }

  /** Whether a guest could find more scripts in a file: not in a server, nor where its format has one to a file. */
  mayHaveMore(file: string): boolean {
    return (
      this.servers.startedBy(file).length === 0 &&
      this.savedIn(file).every((script) => script.export !== undefined)
    );
  }

  /** The scripts of a file, as it was when last read from disk. */
  savedIn(file: string): Script[] {
    return this.files.get(file)?.saved.map(({ script }) => script) ?? [];
  }

  /** A `#` starts an export's name only where the whole target is no file. */
  private fileNamedBy(target: string, isPath: boolean): { given: string; real?: string; exported?: string } {
    const locate = (name: string) => {
      const given = path.resolve(this.root, name);
      return { given, real: isFolder(given) ? undefined : realPathOf(given) };
    };
    const whole = isPath ? locate(target) : undefined;
    const [, file, exported] = /^(.+\.\w+)#(.+)$/.exec(target) ?? [];
    return whole?.real || !file ? (whole ?? { given: target }) : { ...locate(file), exported };
  }

  private async resolveFile(file: string, exported: string | undefined): Promise<Saved> {
    const entry = this.fileAt(file);
    await entry.update(this.unsavedText);
    this.publish();
    const scripts = entry.saved.map(({ script }) => script);
    // A file that cannot be parsed has that error for each export, known or not.
    const meant = exported === undefined ? scripts : scriptsExportedAs(exported, scripts);
    const [match, another] = entry.saved.filter(({ script }) => meant.includes(script) || script.unread);
    if (match && (!another || match.script.unread)) return match;
    if (scripts.length > 0) throw noSingleScript(file, exported, scripts, this.root);
    const source = new FileSnapshot(file, LIMITS.sourceBytes);
    const isOversized = isSourceFile(file) && (source.stats?.size ?? 0) > LIMITS.sourceBytes;
    if (isOversized) return { script: oversizedScript(file), source };
    throw notAScript(file, !!source.bytes || !isSourceFile(file), this.root);
  }

  private async resolveName(target: string, isPath: boolean): Promise<Saved> {
    const name = target.startsWith(TOOL_SCHEME) ? target.slice(TOOL_SCHEME.length) : target;
    const candidates = () => this.scriptsKnownAs(name);
    const [likely, rival] = this.hasWalked ? candidates() : [];
    if (likely && !rival) await this.files.get(likely.file)?.update(this.unsavedText);
    // Only a walk can tell that a name is missing or is taken twice.
    const [found, another] = likely && !rival ? candidates() : [];
    if (found && !another && found.file === likely?.file) this.publish();
    else await this.walk();
    const matches = candidates();
    if (matches.length > 1) throw ambiguousName(name, matches, this.root);
    if (!matches[0])
      throw notFound(name, isPath, [...this.savedScripts(), ...this.servers.scripts()], this.root);
    return this.files.get(matches[0].file)!.saved.find(({ script }) => script === matches[0])!;
  }

  /** By the names in their syntax, else by the computed ones that `list` shows. */
  private scriptsKnownAs(name: string): Script[] {
    const scripts = this.savedScripts();
    const named = scriptsNamed(name, scripts);
    return named.length > 0 ? named : scripts.filter((one) => this.options.described?.(one)?.name === name);
  }

  private async walk(): Promise<void> {
    this.servers.update();
    this.inquiries.reload();
    const members = new Map<string, SourceFile>();
    let sliceStart = performance.now();
    for (const folder of this.folders()) {
      const given = this.options.files?.map((file) => ({ path: file, real: file }));
      for (const found of given ?? discover(folder, isSourceFile, this.servers.filter)) {
        const entry = this.fileAt(found.real);
        members.set(found.path, entry);
        await entry.update(this.unsavedText);
        if (performance.now() - sliceStart < SLICE_MS) continue;
        await nextTurn();
        sliceStart = performance.now();
      }
    }
    const kept = new Set(members.values());
    for (const [file, entry] of this.files)
      if (!kept.has(entry) && entry.saved.length === 0) this.files.delete(file);
    [this.members, this.hasWalked] = [members, true];
    this.publish(true);
  }

  private publish(wasWalk = false): void {
    const saved = this.savedScripts();
    for (const [target, { result }] of this.resolved) {
      const matches = scriptsNamed(target.replace(TOOL_SCHEME, ''), saved);
      const isOutdated = !this.files
        .get(result.script.file)
        ?.saved.some(({ script, source }) => script === result.script && source === result.source);
      if (isOutdated || matches.some((script) => script !== result.script)) this.resolved.delete(target);
    }
    const scripts = withoutReexports([...new Set(this.members.values())].flatMap(({ shown }) => shown))
      .concat(this.servers.scripts())
      .sort(byName);
    const isSame = (script: Script, position: number) =>
      script === this.scripts[position] || JSON.stringify(script) === JSON.stringify(this.scripts[position]);
    const isUnchanged = scripts.length === this.scripts.length && scripts.every(isSame);
    this.scripts = scripts;
    if (!isUnchanged) for (const listener of [...this.listeners]) listener();
    for (const listener of [...this.scanListeners]) listener(wasWalk);
  }

  private savedScripts(): Script[] {
    return withoutReexports(
      [...new Set(this.members.values())].flatMap(({ saved }) => saved.map(({ script }) => script)),
    );
  }

  private affectsMany(file: string, real: string | undefined): boolean {
    const isSearched = (folder: string) =>
      this.folders().some((top) => isDiscoverable(top, folder, true, this.servers.filter));
    if (file === this.servers.file) return true;
    if (path.basename(file) === '.gitignore') return isSearched(path.dirname(file));
    if (real) return isFolder(real) && isSearched(file);
    return !this.members.has(file) && [...this.members.keys()].some((member) => isInside(member, file));
  }

  /** A path as discovery spells it, though the caller may reach the root through a link. */
  private locate(file: string): string {
    const absolute = path.resolve(this.root, file);
    const given = [path.resolve(this.options.root), ...this.toolFolders()].find((top) =>
      isInside(absolute, top),
    );
    return given ? path.join(realPathOf(given) ?? given, path.relative(given, absolute)) : absolute;
  }

  /** An editor knows a document by the path that it opened, which may lead through a link to the root. */
  readonly unsavedText = (file: string): string | undefined => {
    const { root, unsavedText } = this.options;
    const text = unsavedText?.(file);
    if (text !== undefined || root === this.root || !isInside(file, this.root)) return text;
    return unsavedText?.(path.resolve(root, path.relative(this.root, file)));
  };

  private toolFolders(): string[] {
    return (this.options.toolFolders ?? []).map((folder) => path.resolve(this.root, folder));
  }

  private folders(): string[] {
    return [this.root, ...this.toolFolders().flatMap((folder) => realPathOf(folder) ?? [])];
  }

  private fileAt(real: string): SourceFile {
    const entry = this.files.get(real) ?? new SourceFile(real, this.reader, this.inquiries);
    this.files.set(real, entry);
    return entry;
  }
}
