import { INSTALL_RECORD } from '../../packages/record';
import { ToolboxFolders } from '../../packages/toolbox-folders';
import { realPathToBe } from '../../base/real-path';
import { resolveHome } from '../../store/home';
import { Store } from '../../store/store';

/** Finds a script's latest toolbox, also while its declaration is being edited. It installs nothing. */
export class Toolboxes {
  private readonly store = new Store(resolveHome());
  private readonly records = this.store.perScript('packages.json', INSTALL_RECORD);
  private readonly folders = new ToolboxFolders(
    this.store.home,
    (file) => this.records.get(file).current?.id,
  );

  folderOf(file: string): string | undefined {
    try {
      const { current } = this.records.get(realPathToBe(file));
      return current && this.folders.folderOf(current.id);
    } catch {
      return undefined; // The next run says why the record cannot be read.
    }
  }
}
