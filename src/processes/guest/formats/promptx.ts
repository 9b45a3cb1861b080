import { types } from 'node:util';
import { messageOf, ToolcribError, type Problem } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import { isLibrarySchema, toJsonSchema } from '../schemas';
import { createApi } from '../script/api';
import { createBridge } from '../script/bridge';
import type { GuestFormat } from './adapter';

type Tool = Record<string, unknown>;

const DESCRIBERS: Record<string, string> = {
  metadata: 'getMetadata',
  schema: 'getSchema',
  dependencies: 'getDependencies',
};

const ENVELOPE_KEYS = ['parameters', 'environment'];

function asTool(candidate: unknown): Tool | undefined {
  if (typeof candidate === 'function') {
    const isClass =
      typeof (candidate.prototype as Tool | undefined)?.execute === 'function' ||
      /^class\b/.test(String(candidate));
    if (isClass && !('execute' in candidate)) return asTool(new (candidate as new () => unknown)());
  }
  return typeof (candidate as Tool | null | undefined)?.execute === 'function'
    ? (candidate as Tool)
    : undefined;
}

/** The tool among a module's exports: the default, the exports themselves, or one that is named. */
function findTool(exports: unknown): Tool {
  const named = isRecord(exports) ? exports : {};
  for (const candidate of [named.default, exports, ...Object.values(named)]) {
    const tool = asTool(candidate);
    // A frozen tool still needs somewhere to keep `api`.
    if (tool) return Object.isExtensible(tool) ? tool : (Object.create(tool) as Tool);
  }
  throw new ToolcribError('INVALID_SCRIPT', 'The script exports nothing with an execute() method.', {
    hint: 'Export an object that has getMetadata(), getSchema() and execute(params).',
  });
}

function problemsIn(verdict: unknown): Problem[] {
  if (verdict !== false && !(isRecord(verdict) && 'valid' in verdict && !verdict.valid)) return [];
  const given = isRecord(verdict) ? (verdict.errors ?? verdict.error ?? verdict.message ?? []) : [];
  const problems = [given].flat().map((error: unknown) => {
    const path = isRecord(error) ? (error.path ?? error.field) : undefined;
    return { path: typeof path === 'string' ? path : '', message: messageOf(error) };
  });
  return problems.length > 0
    ? problems
    : [{ path: '', message: "The script's validate() refused the input." }];
}

function matches(rule: unknown, message: string): rule is Record<string, unknown> {
  const match = isRecord(rule) ? rule.match : undefined;
  return types.isRegExp(match)
    ? message.search(match) >= 0
    : typeof match === 'string' && message.includes(match);
}

/** What getSchema() gave, as `parameters` and `environment`, if it holds those rather than being a schema. */
function envelopeOf(schema: unknown): Record<string, unknown> | undefined {
  if (!isRecord(schema) || 'properties' in schema) return undefined;
  const keys = Object.keys(schema);
  // A raw shape may have a field of either name, among others.
  if (isLibrarySchema(schema) && keys.some((key) => !ENVELOPE_KEYS.includes(key))) return undefined;
  return keys.some((key) => ENVELOPE_KEYS.includes(key)) ? schema : undefined;
}

function schemaAsJson(schema: unknown): unknown {
  const envelope = envelopeOf(schema);
  if (!envelope) return toJsonSchema(schema);
  return {
    parameters: toJsonSchema(envelope.parameters) ?? null,
    environment: toJsonSchema(envelope.environment, 'The schema of the environment'),
  };
}

export const promptx: GuestFormat = ({ exports }, request, { host, loadModule }) => {
  const tool = findTool(exports);
  const invoke = (method: string, ...args: unknown[]): unknown =>
    typeof tool[method] === 'function'
      ? (tool[method] as (...args: unknown[]) => unknown)(...args)
      : undefined;

  const bridge = createBridge(tool, request.dryRun);
  if (request.dryRun && typeof tool.getBridges !== 'function') {
    console.warn(
      'This script has no bridges, so the dry run runs its real code, without writing, network or programs.',
    );
  }
  const api = Object.assign(createApi(host, request, loadModule), { bridge: bridge.api });
  const members = { api, __toolDir: request.dataFolder, __toolName: request.name };
  for (const [name, value] of Object.entries(members)) {
    Reflect.defineProperty(tool, name, { value, writable: true, configurable: true });
  }

  const validate = async (params: unknown) => problemsIn(await invoke('validate', params));

  return {
    async describe(part) {
      const given = (await invoke(DESCRIBERS[part] ?? '')) ?? null;
      return { [part]: part === 'schema' ? schemaAsJson(given) : given };
    },
    async schemas() {
      const schema = await invoke('getSchema');
      return { input: envelopeOf(schema) ? (schema as Tool).parameters : schema };
    },
    prepare: () => invoke('init'),
    get validate() {
      return typeof tool.validate === 'function' ? validate : undefined;
    },
    argumentsFor: (params, context) => [params, context],
    apply: (args) => bridge.keepingMode(() => invoke('execute', ...args)),
    explain(message, thrown) {
      const operation = bridge.operationThatFailed(thrown, message);
      const perBridge =
        operation === undefined ? undefined : (invoke('getBridgeErrors') as Tool | undefined)?.[operation];
      const rule = [perBridge, invoke('getBusinessErrors')]
        .flat()
        .find((candidate) => matches(candidate, message));
      const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
      return rule && { scriptCode: text(rule.code), hint: text(rule.solution) };
    },
    cleanUp: () => invoke('cleanup'),
  };
};
