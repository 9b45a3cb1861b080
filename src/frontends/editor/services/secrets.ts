import type * as vscode from 'vscode';

type Values = Readonly<Record<string, string>>;

const KEY_PREFIX = 'variables/v1/';

/** Each script's secret variables, in the editor's SecretStorage. */
export class Secrets implements vscode.Disposable {
  // Reading is a round trip to the window, too slow for every call.
  private readonly cache = new Map<string, Values>();
  private readonly listener: vscode.Disposable;

  constructor(private readonly storage: vscode.SecretStorage) {
    this.listener = storage.onDidChange(({ key }) => this.cache.delete(key));
  }

  async of(scriptFile: string): Promise<Values> {
    const key = KEY_PREFIX + scriptFile;
    const values = this.cache.get(key) ?? (JSON.parse((await this.storage.get(key)) ?? '{}') as Values);
    this.cache.set(key, values);
    return values;
  }

  /** `undefined` removes it. */
  async set(scriptFile: string, name: string, value: string | undefined): Promise<void> {
    const key = KEY_PREFIX + scriptFile;
    const json = JSON.stringify({ ...(await this.of(scriptFile)), [name]: value });
    await (json === '{}' ? this.storage.delete(key) : this.storage.store(key, json));
    this.cache.delete(key);
  }

  dispose(): void {
    this.listener.dispose();
  }
}
