import fs from 'node:fs';
import path from 'node:path';
import type { StoredGrants } from '../model/grants';
import { explainWriteFault, makePrivateFolder, namesIn } from './disk';
import { FileSnapshot } from './file-snapshot';
import { GRANTS, STORAGE, VARIABLES, type Variables } from './formats';
import { ItemStore } from './item-store';
import { JsonFile, type Format } from './json-file';
import { folderName } from './names';
import { realPathToBe } from '../base/real-path';

const REMEMBERED_FILES = 4096;

/** The file in a state folder that holds the path of its script, which the folder's name has only as a hash. */
export const SCRIPT_NOTE = 'script.txt';

/** One stored value for each script file. */
export interface PerScript<T> {
  get(scriptFile: string): T;
  update(scriptFile: string, change: (old: T) => T): Promise<T>;
}

function remembered<T>(memory: Map<string, T>, key: string, make: () => T): T {
  let value = memory.get(key);
  if (value === undefined) {
    if (memory.size >= REMEMBERED_FILES) memory.delete(memory.keys().next().value!);
    memory.set(key, (value = make()));
  }
  return value;
}

/** TOOLCRIB_HOME. Opening it writes nothing. */
export class Store {
  readonly home: string;
  readonly cacheFolder: string;
  readonly grants: PerScript<StoredGrants> = this.perScript('grants.json', GRANTS);
  readonly variables: PerScript<Variables> = this.perScript('variables.json', VARIABLES);
  private readonly storages = new Map<string, ItemStore>();
  private readonly folderNames = new Map<string, string>();

  constructor(
    home: string,
    readonly onWarning?: (message: string) => void,
  ) {
    this.home = realPathToBe(path.resolve(home));
    this.cacheFolder = path.join(this.home, 'cache');
  }

  /** A kind of file, kept in each script's state folder. */
  perScript<T>(name: string, format: Format<T>): PerScript<T> {
    const files = new Map<string, JsonFile<T>>();
    const fileOf = (scriptFile: string) =>
      remembered(files, scriptFile, () => this.fileIn(this.stateFolderOf(scriptFile), name, format));
    return {
      get: (scriptFile) => fileOf(scriptFile).get(),
      update: (scriptFile, change) => {
        this.noteScript(scriptFile);
        return fileOf(scriptFile).update(change);
      },
    };
  }

  fileIn<T>(folder: string, name: string, format: Format<T>): JsonFile<T> {
    return new JsonFile(path.join(folder, name), format, this.onWarning);
  }

  storageAt(folder: string): ItemStore {
    return remembered(
      this.storages,
      folder,
      () => new ItemStore(this.fileIn(folder, 'storage.json', STORAGE)),
    );
  }

  /** `data` is the script's own writable folder, and is created. No guest ever sees `state`. */
  foldersOf(scriptFile: string): { data: string; state: string } {
    const data = this.dataFolderOf(scriptFile);
    try {
      makePrivateFolder(data);
    } catch (error) {
      throw explainWriteFault(error, this.home);
    }
    this.noteScript(scriptFile);
    return { data, state: this.stateFolderOf(scriptFile) };
  }

  dataFolderOf(scriptFile: string): string {
    return path.join(this.home, 'data', this.folderNameOf(scriptFile));
  }

  stateFolderOf(scriptFile: string): string {
    return path.join(this.home, 'state', this.folderNameOf(scriptFile));
  }

  noteScript(scriptFile: string): void {
    const folder = this.stateFolderOf(scriptFile);
    if (this.scriptNotedIn(folder)) return;
    try {
      makePrivateFolder(folder);
      fs.writeFileSync(path.join(folder, SCRIPT_NOTE), scriptFile, { mode: 0o600 });
    } catch {
      // Without the note, the state is only never listed as orphaned.
    }
  }

  /** The script files and other keys that state folders are known to belong to. */
  notedScripts(): string[] {
    const parent = path.join(this.home, 'state');
    return namesIn(parent).flatMap((name) => this.scriptNotedIn(path.join(parent, name)) ?? []);
  }

  /** Only a note that fits the folder's hash counts. */
  private scriptNotedIn(folder: string): string | undefined {
    const noted = new FileSnapshot(path.join(folder, SCRIPT_NOTE)).bytes?.toString();
    return noted && this.stateFolderOf(noted) === folder ? noted : undefined;
  }

  private folderNameOf(scriptFile: string): string {
    return remembered(this.folderNames, scriptFile, () => {
      return folderName(path.basename(scriptFile).replace(/\..*/, ''), scriptFile);
    });
  }
}
