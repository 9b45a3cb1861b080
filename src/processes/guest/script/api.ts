import type { BaseHostApi } from '../../../protocol/guest';
import { LOG_LEVELS } from '../../../model/outcome';
import type { OpenRequest, ScriptHostApi, StorageRequest } from '../../../protocol/script-guest';
import { encodeValue, PARAMETERS, type ValueRole } from '../../../protocol/json-encoding';
import type { HostLink } from '../host-link';
import type { LoadModule } from '../loader/loader';
import { logFunction } from '../output';
import { execute } from './execute';

export type ScriptHost = HostLink<ScriptHostApi & BaseHostApi>;
export type ToolApi = Record<string, unknown>;

const STORED_VALUE: ValueRole = { what: 'The stored value', invalid: 'TOOL_FAILED' };

function createLogger(host: HostLink): object {
  const levels = Object.fromEntries(LOG_LEVELS.map((level) => [level, logFunction(host, level)]));
  return { ...levels, log: levels.info };
}

function createEnvironment(host: ScriptHost, initial: Record<string, string>): object {
  const values = new Map(Object.entries(initial));
  async function change(entries: [string, unknown][]): Promise<void> {
    const changes = Object.fromEntries(
      entries.map(([name, value]) => [name, value == null ? null : String(value)]),
    );
    await host.call('setVariables', { changes });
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
    async delete(name: string) {
      const existed = values.has(name);
      await change([[name, null]]);
      return existed;
    },
  };
}

function createStorage(host: ScriptHost): object {
  let inTurn = false;
  const endTurn = () => {
    inTurn = false;
    host.notify('storageDone', {});
  };
  const ask = (request: StorageRequest) => {
    if (!inTurn) queueMicrotask(endTurn);
    inTurn = true;
    return host.callSync('storage', request);
  };
  const keys = () => ask({ op: 'keys' }) as string[];
  return {
    getItem: (key: unknown) => ask({ op: 'get', key: String(key) }),
    setItem: (key: unknown, value: unknown) =>
      ask({ op: 'set', key: String(key), bytes: encodeValue(value, STORED_VALUE) }),
    removeItem: (key: unknown) => ask({ op: 'remove', key: String(key) }),
    hasItem: (key: unknown) => ask({ op: 'has', key: String(key) }),
    clear: () => ask({ op: 'clear' }),
    getAll: () => ask({ op: 'all' }),
    getSize: () => Buffer.byteLength(JSON.stringify(ask({ op: 'all' }))),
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
    logger: createLogger(host as HostLink),
    environment: createEnvironment(host, request.variables),
    storage: createStorage(host),
    importx: loadModule,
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
