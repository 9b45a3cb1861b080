import fs from 'node:fs';
import path from 'node:path';
import { readJson, makePrivateFolder, namesIn, removeTree, replaceFile } from '../store/disk';
import { ageOf, isOwnerAlive, newOwnerTag } from '../store/owner';

// What a process on another machine or in another container left cannot be checked, only outlived.
const UNKNOWN_OWNER_MS = 30 * 24 * 3600_000;

type Manifest = { toolcrib: { version: number; script: string } };

function isAbandoned(file: string, tag: string): boolean {
  return !(isOwnerAlive(tag) ?? ageOf(file) < UNKNOWN_OWNER_MS);
}

/** The toolbox folders of a home, and which processes may still have a child running from each. */
export class ToolboxFolders {
  private readonly toolboxes: string;
  private readonly staging: string;
  private readonly leases: string;
  private readonly leased = new Map<string, string>();

  /** @param currentIdOf the toolbox that a script's record names now */
  constructor(
    home: string,
    private readonly currentIdOf: (scriptFile: string) => string | undefined,
  ) {
    this.toolboxes = path.join(home, 'toolbox');
    this.staging = path.join(home, 'staging');
    this.leases = path.join(home, 'leases');
  }

  folderOf(id: string): string {
    return path.join(this.toolboxes, id);
  }

  newStagingFolder(): string {
    const folder = path.join(this.staging, newOwnerTag());
    makePrivateFolder(folder);
    makePrivateFolder(this.toolboxes);
    return folder;
  }

  /** Keeps every sweep away from a toolbox until `releaseAll`. @returns whether the lease is new */
  lease(id: string): boolean {
    if (this.leased.has(id)) return false;
    const file = path.join(this.leases, `${id}.${newOwnerTag()}`);
    this.leased.set(id, file);
    try {
      makePrivateFolder(this.leases);
      fs.writeFileSync(file, '', { mode: 0o600 });
    } catch {
      // What is installed must still run from a full or read-only home.
    }
    return true;
  }

  /** Ends this process's leases, and clears the toolboxes that only they were keeping. */
  async releaseAll(): Promise<void> {
    const leased = [...this.leased];
    this.leased.clear();
    for (const [id, file] of leased) {
      await fs.promises.unlink(file).catch(() => {});
      await this.removeIfSuperseded(id).catch(() => {});
    }
  }

  /** Names another script as the one whose record keeps a toolbox. */
  async reassign(id: string, script: string): Promise<void> {
    const file = path.join(this.folderOf(id), 'package.json');
    this.lease(id);
    if (!fs.existsSync(file)) return;
    const manifest = readJson<Manifest>(file);
    const changed = { ...manifest, toolcrib: { ...manifest.toolcrib, script } };
    await replaceFile(file, `${JSON.stringify(changed, null, 2)}\n`);
  }

  /** Clears what dead processes left, and superseded toolboxes. What cannot go now goes at the next sweep. */
  async sweep(): Promise<void> {
    for (const parent of [this.staging, this.leases]) {
      for (const name of namesIn(parent)) {
        const file = path.join(parent, name);
        if (isAbandoned(file, name.replace(/.*\./, ''))) await removeTree(file).catch(() => {});
      }
    }
    for (const id of namesIn(this.toolboxes)) await this.removeIfSuperseded(id).catch(() => {});
  }

  /** A sweep that also takes the current toolboxes of the scripts that are `unwanted`. @returns what went */
  async prune(unwanted: (scriptFile: string) => boolean): Promise<string[]> {
    const before = namesIn(this.toolboxes);
    await this.sweep();
    for (const id of before) await this.removeIfSuperseded(id, unwanted).catch(() => {});
    return before.filter((id) => !fs.existsSync(this.folderOf(id)));
  }

  private async removeIfSuperseded(id: string, unwanted?: (scriptFile: string) => boolean): Promise<void> {
    const { toolcrib } = readJson<Manifest>(this.folderOf(id), 'package.json');
    if (toolcrib.version !== 1) return;
    // An installer leases before it writes the record, and a reader checks the record again after it leases.
    // Looking for leases on both sides of the record therefore misses neither.
    const isWanted = () => this.currentIdOf(toolcrib.script) === id && !unwanted?.(toolcrib.script);
    if (this.isLeased(id) || isWanted() || this.isLeased(id)) return;
    // Moved first, so that a removal cut short is finished later, as a dead staging folder.
    const bin = this.newStagingFolder();
    try {
      fs.renameSync(this.folderOf(id), path.join(bin, id));
    } finally {
      await removeTree(bin);
    }
  }

  private isLeased(id: string): boolean {
    return namesIn(this.leases).some(
      (name) =>
        name.startsWith(`${id}.`) && !isAbandoned(path.join(this.leases, name), name.slice(id.length + 1)),
    );
  }
}
