import { fieldsOf, isRecord } from '../base/json';
import type { Observer } from '../model/outcome';
import { isStringList } from '../store/formats';
import type { Needs } from './backend';
import { keyOf, type SessionIds } from './key';
import { SESSION_LIMITS } from './limits';
import { invalidParameter } from './parameters';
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

export function checkedKey(ids: SessionIds): string {
  const { sessionId, userId = '' } = fieldsOf(ids);
  for (const [name, id] of Object.entries({ sessionId, userId })) {
    if (typeof id !== 'string') throw invalidParameter(name, 'must be text');
    if (id.length > SESSION_LIMITS.idLength)
      throw invalidParameter(name, `must have at most ${SESSION_LIMITS.idLength} characters`);
  }
  return keyOf(ids);
}

function namesIn(field: string, list: unknown): string[] {
  const names: unknown = Array.isArray(list)
    ? list.map((item: unknown) => (isRecord(item) ? item.name : item))
    : (list ?? []);
  if (isStringList(names)) return names;
  throw invalidParameter(field, 'must be a list of names');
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
