import path from 'node:path';
import { ToolcribError } from '../protocol/errors';
import { tooLarge } from '../protocol/frames';
import { isRecord } from '../protocol/json';
import { LIMITS } from '../protocol/limits';
import type { WaryHandlers } from '../protocol/rpc';
import type { ScriptHostApi } from '../protocol/script-guest';
import { parseValue, PARAMETERS } from '../protocol/values';
import { isSecretVariable } from '../script/variables';
import { acquireLock, type Lock } from '../store/lock';
import type { Store } from '../store/store';
import type { Call } from './call';
import { checkVariable } from './settings';

// A script that never yields must not hold up the other calls for long.
const STORAGE_TURN_WAIT_MS = 2000;

type Items = Readonly<Record<string, unknown>>;

interface Storage {
  get(): Items;
  update(change: (old: Items) => Items): Promise<unknown>;
}

export type CallTool = (name: string, params: unknown, signal: AbortSignal) => Promise<unknown>;

export function valueIn(bytes: unknown): unknown {
  if (bytes instanceof Uint8Array) return parseValue(bytes, PARAMETERS);
  throw new ToolcribError('INVALID_PARAMS', 'The value is missing.');
}

function throwawayCopyOf(stored: Storage): Storage {
  let items: Items | undefined;
  const get = () => items ?? stored.get();
  return {
    get,
    async update(change) {
      const next = change(get());
      const bytes = Buffer.byteLength(JSON.stringify(next));
      if (bytes > LIMITS.storageBytes) throw tooLarge('The storage', bytes, LIMITS.storageBytes);
      items = next;
    },
  };
}

/** The host's half of `this.api`, for the length of one call. */
export class HostServices {
  private storage: Storage | undefined;
  private turn: Promise<Lock | undefined> | undefined;
  private nested: AbortController | undefined;

  readonly handlers: WaryHandlers<Omit<ScriptHostApi, 'module'>> = {
    storage: (request) => this.useStorage(request),
    storageDone: () => this.endTurn(),
    setVariables: ({ changes }) => this.setVariables(isRecord(changes) ? changes : {}),
    callTool: ({ name, bytes }) =>
      this.callTool(String(name), valueIn(bytes), (this.nested ??= new AbortController()).signal),
  };

  constructor(
    private readonly call: Call,
    private readonly store: Store,
    private readonly callTool: CallTool,
  ) {}

  /** Cancels the calls that the script started and did not wait for. */
  dispose(): void {
    this.nested?.abort();
    this.endTurn();
  }

  private endTurn(): void {
    void this.turn?.then((lock) => lock?.release());
    this.turn = undefined;
  }

  private async openStorage(): Promise<Storage> {
    const { options, resolved } = this.call;
    const folder =
      options.scope?.foldersOf(resolved.script).state ?? this.store.stateFolderOf(resolved.script.file);
    if (options.dryRun) return (this.storage ??= throwawayCopyOf(this.store.storageAt(folder)));
    // Held until the script yields, so that a get and a set in a row lose nothing to another child.
    const signal = () => AbortSignal.timeout(STORAGE_TURN_WAIT_MS);
    this.turn ??= acquireLock(path.join(folder, 'storage-turn.lock'), { signal: signal() }).catch(
      () => undefined,
    );
    await this.turn;
    return this.store.storageAt(folder);
  }

  private async useStorage({ op, key: anyKey, bytes }: Record<string, unknown>): Promise<unknown> {
    const storage = await this.openStorage();
    const [items, key] = [storage.get(), String(anyKey)];
    const has = Object.hasOwn(items, key);
    switch (op) {
      case 'get':
        return has ? items[key] : null;
      case 'has':
        return has;
      case 'keys':
        return Object.keys(items);
      case 'all':
        return items;
      case 'set':
        await storage.update((old) => ({ ...old, [key]: valueIn(bytes) }));
        return true;
      case 'remove':
        if (has) await storage.update(({ [key]: _removed, ...rest }) => rest);
        return has;
      case 'clear':
        await storage.update(() => ({}));
        return true;
      default:
        throw new ToolcribError('TOOL_FAILED', 'The storage has no such operation.');
    }
  }

  private async setVariables(changes: Record<string, unknown>): Promise<void> {
    const { options, resolved, activity } = this.call;
    const size = Buffer.byteLength(JSON.stringify(changes));
    if (size > LIMITS.storageBytes) throw tooLarge('The change to the variables', size, LIMITS.storageBytes);
    for (const [name, value] of Object.entries(changes)) {
      checkVariable(name, value ?? '');
      if (value && isSecretVariable(name, resolved.script)) activity.hideSecrets([String(value)]);
    }
    // These keep the change in the guest alone.
    if (options.dryRun || options.scope) return;
    await this.store.variables.update(resolved.script.file, (old) => {
      const entries = Object.entries({ ...old, ...changes });
      return Object.fromEntries(
        entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
      );
    });
  }
}
