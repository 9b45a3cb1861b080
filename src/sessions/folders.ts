import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../base/errors';
import { fieldsOf, isRecord } from '../base/json';
import { explainWriteFault, makePrivateFolder, namesIn, removeTree, replaceFile } from '../store/disk';
import { isStringList } from '../store/formats';
import { ageOf, isOwnerAlive, newOwnerTag } from '../store/owner';

const RECORD = 'session.json';
const VERSION = 1;
const ORPHAN_PREFIX = 'shelved_';
// An owner on another machine or in another container cannot be checked by its process id, so it touches its folders.
export const HEARTBEAT_MS = 60 * 60_000;
const OWNER_GONE_AFTER_MS = 7 * 24 * HEARTBEAT_MS;

export interface SessionRecord {
  key?: string;
  net: readonly string[];
  /** Where its owner takes requests from other processes. */
  address?: string;
  /** Set where it outlives its owner: the name by which the next one claims it. */
  keptFor?: string;
  sandboxes: { id: string; type: string; createdAt: number }[];
}

function isSessionRecord(data: unknown): data is SessionRecord {
  const isSandbox = (item: unknown) =>
    isRecord(item) && isStringList([item.id, item.type]) && typeof item.createdAt === 'number';
  const { net, sandboxes } = fieldsOf(data);
  return isStringList(net) && Array.isArray(sandboxes) && sandboxes.every(isSandbox);
}

/** A session's folder. It is named after the process that owns it, never after an id. */
export class SessionFolder {
  readonly workspace: string;
  readonly home: string;

  constructor(
    readonly path: string,
    private readonly outerWorkspace?: string,
  ) {
    this.workspace = outerWorkspace ?? this.join('workspace');
    this.home = this.join('home');
  }

  static create(toolcribHome: string, outerWorkspace?: string): SessionFolder {
    const folder = new SessionFolder(path.join(toolcribHome, 'sessions', newOwnerTag()), outerWorkspace);
    try {
      for (const inner of [folder.workspace, folder.home]) makePrivateFolder(inner);
    } catch (error) {
      throw explainWriteFault(error, toolcribHome, 'SANDBOX_UNAVAILABLE');
    }
    return folder;
  }

  static allIn(toolcribHome: string): SessionFolder[] {
    const parent = path.join(toolcribHome, 'sessions');
    const names = fs.existsSync(parent) ? namesIn(parent) : [];
    return names.map((name) => new SessionFolder(path.join(parent, name)));
  }

  join(...names: string[]): string {
    return path.join(this.path, ...names);
  }

  /** The folders that hold all of its files. */
  get roots(): string[] {
    return this.outerWorkspace ? [this.path, this.outerWorkspace] : [this.path];
  }

  get isOrphaned(): boolean {
    const name = path.basename(this.path);
    return name.startsWith(ORPHAN_PREFIX) || !(isOwnerAlive(name) ?? ageOf(this.path) < OWNER_GONE_AFTER_MS);
  }

  /** Undefined where it is missing or damaged; `newer` where a later Toolcrib wrote it. */
  read(): SessionRecord | 'newer' | undefined {
    const stored = tryOr((): unknown => JSON.parse(fs.readFileSync(this.join(RECORD), 'utf8')), undefined);
    const { version, data } = fieldsOf(stored);
    if (Number(version) > VERSION) return 'newer';
    return isSessionRecord(data) ? data : undefined;
  }

  async write(data: SessionRecord): Promise<void> {
    const file = this.join(RECORD);
    try {
      await replaceFile(file, JSON.stringify({ version: VERSION, data }), { mode: 0o600, flush: false });
    } catch (error) {
      throw explainWriteFault(error, file, 'SANDBOX_UNAVAILABLE');
    }
  }

  /** Makes the folder again if someone has deleted it, and then gives true. */
  restore(): boolean {
    if (fs.existsSync(this.workspace)) return false;
    for (const inner of [this.workspace, this.home]) makePrivateFolder(inner);
    return true;
  }

  touch(): void {
    fs.utimes(this.path, new Date(), new Date(), () => undefined);
  }

  /** Makes it this process's own. Of several that try at once, one succeeds. */
  claim(): SessionFolder | undefined {
    return this.renamed(newOwnerTag());
  }

  /** Gives it up, for the next owner. */
  disown(): void {
    this.renamed(`${ORPHAN_PREFIX}${newOwnerTag()}`);
  }

  async remove(): Promise<void> {
    // What cannot be removed now is swept up after this process has ended.
    await removeTree(this.path).catch(() => undefined);
  }

  private renamed(name: string): SessionFolder | undefined {
    const target = path.join(path.dirname(this.path), name);
    try {
      fs.renameSync(this.path, target);
      return new SessionFolder(target);
    } catch {
      return undefined;
    }
  }
}

/** Removes what killed processes left, apart from sessions that were meant to outlive them. Gives the keys. */
export async function sweepSessions(toolcribHome: string): Promise<string[]> {
  const keys: string[] = [];
  for (const folder of SessionFolder.allIn(toolcribHome)) {
    if (!folder.isOrphaned) continue;
    const record = folder.read();
    if (record === 'newer' || record?.keptFor !== undefined) continue;
    await folder.claim()?.remove();
    if (record?.key !== undefined) keys.push(record.key);
  }
  return keys;
}
