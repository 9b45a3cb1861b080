import { ToolcribError } from '../base/errors';
import { isRecord } from '../base/json';
import type { Observer } from '../model/outcome';
import { isStringList } from '../store/formats';
import type { Needs } from './backend';
import { keyOf, type SessionIds } from './key';
import { SESSION_LIMITS } from './limits';
import { typeOfTool } from './types';
import { BASE } from './types/base';

export interface ConnectRequest extends SessionIds, Observer {
  /** `base`, `filesystem` or `browser`. */
  sandboxTypes?: readonly string[];
  /** Another name for `sandboxTypes`. */
  envTypes?: readonly string[];
  /** Adds the types that these tools need. */
  tools?: readonly (string | { name: string })[];
}

function invalid(path: string, message: string): ToolcribError {
  return new ToolcribError('INVALID_PARAMS', `${path} ${message}.`, { problems: [{ path, message }] });
}

export function checkedKey(ids: SessionIds): string {
  const { sessionId, userId = '' } = isRecord(ids) ? ids : ({} as Partial<SessionIds>);
  for (const [name, id] of Object.entries({ sessionId, userId })) {
    if (typeof id !== 'string') throw invalid(name, 'must be text');
    if (id.length > SESSION_LIMITS.idLength)
      throw invalid(name, `must have at most ${SESSION_LIMITS.idLength} characters`);
  }
  return keyOf(ids);
}

function namesIn(field: string, list: unknown): string[] {
  const names: unknown = Array.isArray(list)
    ? list.map((item: unknown) => (isRecord(item) ? item.name : item))
    : (list ?? []);
  if (isStringList(names)) return names;
  throw invalid(field, 'must be a list of names');
}

export function needsOf({ sandboxTypes, envTypes, tools }: ConnectRequest): Needs {
  const names = namesIn('tools', tools);
  const types = [
    ...namesIn('sandboxTypes', sandboxTypes),
    ...namesIn('envTypes', envTypes),
    ...names.map((name) => (typeOfTool(name) ?? BASE).name),
  ];
  return { types: [...new Set(types)], workspaceTools: names.filter((name) => !typeOfTool(name)) };
}
