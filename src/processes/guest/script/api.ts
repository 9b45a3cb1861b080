import type { BaseHostApi } from '../../../protocol/guest';
import { LOG_LEVELS, type LogLevel } from '../../../model/outcome';
import type { OpenRequest, ScriptHostApi, StorageRequest } from '../../../protocol/script-guest';
import { encodeValue, PARAMETERS, type ValueRole } from '../../../protocol/json-encoding';
import type { HostLink } from '../host-link';
import type { LoadModule } from '../loader/loader';
import { logFunction } from '../output';
import { execute } from './execute';
import { logFile, storageFile } from './own-files';

export type ScriptHost = HostLink<ScriptHostApi & BaseHostApi>;
export type ToolApi = Record<string, unknown>;

const STORED_VALUE: ValueRole = { what: 'The stored value', invalid: 'TOOL_FAILED' };

/** The version of PromptX's script API that this one follows. */
const API_VERSION = '2.0.0';

function createLogger(host: HostLink, folder: string): object {
  const file = logFile(folder, () => host.callSync('takeLoggerLines', {}));
  function at(level: LogLevel, parts: unknown[]): void {
    logFunction(host, level, { fromLogger: true })(...parts);
    file.update();
  }
  return {
    ...Object.fromEntries(LOG_LEVELS.map((level) => [level, (...parts: unknown[]) => at(level, parts)])),
    /** Both `log(level, message)`, as in PromptX, and `log(message)`. */
    log(...parts: unknown[]) {
      const named = typeof parts[0] === 'string' && parts.length > 1 ? parts[0].toLowerCase() : undefined;
      const level = LOG_LEVELS.find((name) => name === named);
      at(level ?? 'info', parts.slice(level ? 1 : 0));
    },
    getLogPath: file.pathOf,
  };
}

function createEnvironment(host: ScriptHost, initial: Record<string, string>): object {
  const values = new Map(Object.entries(initial));
  async function change(entries: [string, unknown][]): Promise<void> {
    const changes = Object.fromEntries(
      entries.map(([name, value]) => [name, value == null ? null : String(value)]),
    );
    await host.call('setVariables', { changes });
    apply(changes);
  }
  function apply(changes: Record<string, string | null>): void {
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) {
        values.delete(name);
        delete process.env[name];
      } else {
        values.set(name, value);
        process.env[name] = value;
      }
    }
  }
  return {
    get: (name: string) => values.get(name),
    getAll: () => Object.fromEntries(values),
    has: (name: string) => values.has(name),
    set: (name: string, value: unknown) => change([[name, value]]),
    setAll: (all: Record<string, unknown>) => change(Object.entries(all)),
    clear: () => change([...values.keys()].map((name) => [name, null])),
    async reload() {
      const current = await host.call('variables', {});
      if (current)
        apply({ ...Object.fromEntries([...values.keys()].map((name) => [name, null])), ...current });
    },
    async delete(name: string) {
      const existed = values.has(name);
      await change([[name, null]]);
      return existed;
    },
  };
}

function createStorage(host: ScriptHost, folder: string): object {
  // Other children are kept out of the storage until the script next awaits, so a read and a write are one step.
  let isHeld = false;
  const release = () => {
    isHeld = false;
    host.notify('storageDone', {});
  };
  const ask = (request: StorageRequest) => {
    if (!isHeld) queueMicrotask(release);
    isHeld = true;
    return host.callSync('storage', request);
  };
  const file = storageFile(folder, () => ask({ op: 'peek' }));
  const change = (request: StorageRequest) => {
    const answer = ask(request);
    file.update();
    return answer;
  };
  const keys = () => ask({ op: 'keys' }) as string[];
  return {
    getItem: (key: unknown) => ask({ op: 'get', key: String(key) }),
    setItem: (key: unknown, value: unknown) =>
      change({ op: 'set', key: String(key), bytes: encodeValue(value, STORED_VALUE) }),
    removeItem: (key: unknown) => change({ op: 'remove', key: String(key) }),
    hasItem: (key: unknown) => ask({ op: 'has', key: String(key) }),
    clear: () => change({ op: 'clear' }),
    getAll: () => ask({ op: 'all' }),
    getSize: () => Buffer.byteLength(JSON.stringify(ask({ op: 'all' }))),
    getStoragePath: file.pathOf,
    key: (index: number) => keys()[index] ?? null,
    keys,
    get length() {
      return keys().length;
    },
  };
}

/** A tool's `this.api`, but for `bridge`, which needs the tool itself. */
export function createApi(host: ScriptHost, request: OpenRequest, loadModule: LoadModule): ToolApi {
  return {
    logger: createLogger(host as HostLink, request.dataFolder),
    environment: createEnvironment(host, request.variables),
    storage: createStorage(host, request.dataFolder),
    importx: loadModule,
    moduleImport: { import: loadModule },
    getVersion: () => API_VERSION,
    execute,
    callTool: toolCaller(host),
    getInfo: () => ({
      id: request.name,
      sandboxPath: request.dataFolder,
      runtime: { node: process.version, platform: process.platform, arch: process.arch },
    }),
  };
}

export function toolCaller(host: ScriptHost): (name: string, params?: unknown) => Promise<unknown> {
  return async (name, params = {}) =>
    host.call('callTool', { name: String(name), bytes: encodeValue(params, PARAMETERS) });
}
