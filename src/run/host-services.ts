import { ToolcribError } from '../base/errors';
import { tooLarge } from '../protocol/frames';
import { isRecord } from '../base/json';
import { LIMITS } from '../base/limits';
import type { UntrustedHandlers } from '../protocol/rpc';
import type { ScriptHostApi } from '../protocol/script-guest';
import { parseValue, PARAMETERS } from '../protocol/json-encoding';
import type { Store } from '../store/store';
import type { Call } from './call';
import { itemOf, SharedStorage, throwawayCopyOf, type CallStorage } from './call-storage';
import { secretValues } from '../access/masking';
import { changeVariables, checkVariable } from '../access/variables';

export type CallTool = (name: string, params: unknown, signal: AbortSignal) => Promise<unknown>;

export function valueIn(bytes: unknown): unknown {
  if (bytes instanceof Uint8Array) return parseValue(bytes, PARAMETERS);
  throw new ToolcribError('INVALID_PARAMS', 'The value is missing.');
}

/** The host's half of `this.api`, for the length of one call. */
export class HostServices {
  private storage: CallStorage | undefined;
  private nested: AbortController | undefined;

  readonly handlers: UntrustedHandlers<Omit<ScriptHostApi, 'module'>> = {
    storage: (request) => this.useStorage(request),
    storageDone: () => this.storage?.endTurn?.(),
    variables: () => (this.keepsChangesInGuest ? null : (this.readVariables?.() ?? null)),
    setVariables: ({ changes }) => this.setVariables(isRecord(changes) ? changes : {}),
    callTool: ({ name, bytes }) =>
      this.callTool(String(name), valueIn(bytes), (this.nested ??= new AbortController()).signal),
  };

  constructor(
    private readonly call: Call,
    private readonly store: Store,
    private readonly callTool: CallTool,
    private readonly readVariables?: () => Promise<Record<string, string>>,
  ) {}

  /** Cancels the calls that the script started and did not wait for. */
  dispose(): void {
    this.nested?.abort();
    this.storage?.endTurn?.();
  }

  private get keepsChangesInGuest(): boolean {
    return Boolean(this.call.options.dryRun || this.call.options.scope);
  }

  private openStorage(): CallStorage {
    const { options, resolved } = this.call;
    const { script } = resolved;
    const folder = options.scope?.foldersOf(script).state ?? this.store.stateFolderOf(script.file);
    const file = this.store.storageAt(folder);
    return options.dryRun ? throwawayCopyOf(file) : new SharedStorage(file);
  }

  private async useStorage({ op, key: anyKey, bytes }: Record<string, unknown>): Promise<unknown> {
    const storage = (this.storage ??= this.openStorage());
    const key = String(anyKey);
    switch (op) {
      case 'get':
        return itemOf(await storage.read(key), key) ?? null;
      case 'has':
        return Object.hasOwn(await storage.read(key), key);
      case 'keys':
        return Object.keys(await storage.read());
      case 'all':
        return storage.read();
      case 'peek':
        return storage.peek();
      case 'set':
        await storage.write((old) => ({ ...old, [key]: valueIn(bytes) }), key);
        return true;
      case 'remove': {
        const had = Object.hasOwn(await storage.peek(), key);
        if (had) await storage.write(({ [key]: _removed, ...rest }) => rest, key);
        return had;
      }
      case 'clear':
        await storage.write(() => ({}));
        return true;
      default:
        throw new ToolcribError('TOOL_FAILED', 'The storage has no such operation.');
    }
  }

  private async setVariables(changes: Record<string, unknown>): Promise<void> {
    const { resolved, activity } = this.call;
    const size = Buffer.byteLength(JSON.stringify(changes));
    if (size > LIMITS.storageBytes) throw tooLarge('The change to the variables', size, LIMITS.storageBytes);
    for (const [name, value] of Object.entries(changes)) checkVariable(name, value ?? '');
    activity.masker.add(secretValues(resolved.script, changes));
    if (!this.keepsChangesInGuest) await changeVariables(this.store, resolved.script.file, changes);
  }
}
