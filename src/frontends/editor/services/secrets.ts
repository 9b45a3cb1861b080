import type * as vscode from 'vscode';
import { MoveLog } from '../../../access/move-log';
import { isStringList } from '../../../store/formats';
import type { Format } from '../../../store/json-file';
import type { PerScript, Store } from '../../../store/store';

type Values = Readonly<Record<string, string>>;

const KEY_PREFIX = 'variables/v1/';

/** Tells the command line, which cannot look, that a script has secrets in an editor. */
const SECRET_NAMES: Format<string[]> = {
  subject: 'names of secrets',
  version: 1,
  empty: [],
  read: (data) => (isStringList(data) ? data : undefined),
};

/** Each script's secret variables, in the editor's SecretStorage. */
export class Secrets {
  // Reading is a round trip to the window, too slow for every call.
  private readonly cache = new Map<string, Values>();
  private readonly moves: MoveLog;
  private readonly names: PerScript<string[]>;

  constructor(
    private readonly storage: vscode.SecretStorage,
    subscriptions: vscode.Disposable[],
    store: Store,
    private readonly onError: (thrown: unknown) => void,
  ) {
    storage.onDidChange(({ key }) => this.cache.delete(key), undefined, subscriptions);
    this.moves = new MoveLog(store);
    this.names = store.perScript('secret-names.json', SECRET_NAMES);
  }

  async of(scriptFile: string): Promise<Values> {
    const key = KEY_PREFIX + this.moves.secretKeyOf(scriptFile);
    const cached = this.cache.get(key);
    if (cached) return cached;
    const values = JSON.parse((await this.storage.get(key)) ?? '{}') as Values;
    this.cache.set(key, values);
    if (Object.keys(values).length > 0) await this.noteNames(scriptFile, values).catch(this.onError);
    await this.deleteForgotten().catch(this.onError);
    return values;
  }

  /** `undefined` removes it. */
  async set(scriptFile: string, name: string, value: string | undefined): Promise<void> {
    const key = KEY_PREFIX + this.moves.secretKeyOf(scriptFile);
    const json = JSON.stringify({ ...(await this.of(scriptFile)), [name]: value });
    await (json === '{}' ? this.storage.delete(key) : this.storage.store(key, json));
    this.cache.delete(key);
    await this.noteNames(scriptFile, JSON.parse(json) as Values).catch(this.onError);
  }

  deleteForgotten(): Promise<void> {
    return this.moves.deleteForgotten((key) => this.storage.delete(KEY_PREFIX + key));
  }

  private async noteNames(scriptFile: string, values: Values): Promise<void> {
    const names = Object.keys(values);
    if (names.join() !== this.names.get(scriptFile).join()) await this.names.update(scriptFile, () => names);
  }
}
