import fs from 'node:fs';
import path from 'node:path';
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

/** The version of PromptX's script API that this one follows. */
const API_VERSION = '2.0.0';

/** The real storage and log are out of the guest's reach, so a script that asks for their paths gets files of its own. */
function ownFile(folder: string, name: string, text: string, flag: 'w' | 'a'): string {
  const file = path.join(folder, name);
  fs.writeFileSync(file, text, { flag });
  return file;
}

function createLogger(host: HostLink, folder: string): object {
  const levels = Object.fromEntries(LOG_LEVELS.map((level) => [level, logFunction(host, level)]));
  return { ...levels, log: levels.info, getLogPath: () => ownFile(folder, 'run.log', '', 'a') };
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
    getStoragePath: () => ownFile(folder, 'storage-copy.json', JSON.stringify(ask({ op: 'all' })), 'w'),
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
