import path from 'node:path';
import type { StoredGrants } from '../model/grants';
import { explainWriteFault, makePrivateFolder } from './disk';
import { GRANTS, STORAGE, VARIABLES, type StoredItems, type Variables } from './formats';
import { cacheFolderOf } from './home';
import { JsonFile, type Format } from './json-file';
import { folderName } from './names';
import { realPathToBe } from '../base/real-path';

const REMEMBERED_FILES = 4096;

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
  private readonly storages = new Map<string, JsonFile<StoredItems>>();
  private readonly folderNames = new Map<string, string>();

  constructor(
    home: string,
    private readonly onWarning?: (message: string) => void,
  ) {
    this.home = realPathToBe(path.resolve(home));
    this.cacheFolder = cacheFolderOf(this.home);
  }

  /** A kind of file, kept in each script's state folder. */
  perScript<T>(name: string, format: Format<T>): PerScript<T> {
    const files = new Map<string, JsonFile<T>>();
    const fileOf = (scriptFile: string) =>
      remembered(files, scriptFile, () => {
        return new JsonFile(path.join(this.stateFolderOf(scriptFile), name), format, this.onWarning);
      });
    return {
      get: (scriptFile) => fileOf(scriptFile).get(),
      update: (scriptFile, change) => fileOf(scriptFile).update(change),
    };
  }

  storageAt(folder: string): JsonFile<StoredItems> {
    return remembered(this.storages, folder, () => {
      return new JsonFile(path.join(folder, 'storage.json'), STORAGE, this.onWarning);
    });
  }

  /** `data` is the script's own writable folder, and is created. No guest ever sees `state`. */
  foldersOf(scriptFile: string): { data: string; state: string } {
    const data = path.join(this.home, 'data', this.folderNameOf(scriptFile));
    try {
      makePrivateFolder(data);
    } catch (error) {
      throw explainWriteFault(error, this.home);
    }
    return { data, state: this.stateFolderOf(scriptFile) };
  }

  stateFolderOf(scriptFile: string): string {
    return path.join(this.home, 'state', this.folderNameOf(scriptFile));
  }

  private folderNameOf(scriptFile: string): string {
    return remembered(this.folderNames, scriptFile, () => {
      return folderName(path.basename(scriptFile).replace(/\..*/, ''), scriptFile);
    });
  }
}
