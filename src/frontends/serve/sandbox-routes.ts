import { version } from '../../../package.json';
import { SESSION_LIMITS } from '../../sessions/limits';
import type { LocalSandbox } from '../../sessions/sandbox';
import { IMAGE_PREFIX, type Reply } from '../../sessions/remote/wire';
import { typeNamed } from '../../sessions/types';
import { isStringRecord } from '../../store/formats';
import { Arguments } from './arguments';
import { Refusal } from './request';
import { explained, firstIn, identityIn, sandboxIn, type RouteRequest, type Route } from './route';

/** Two ids, in which every character may have been escaped as five. */
const KEY_LENGTH = 2 * 5 * SESSION_LIMITS.idLength + 1;

export interface Creation {
  type: string;
  key?: string;
  environment: Record<string, string>;
}

export function creationIn(args: Arguments): Creation {
  const folder = ['mount_dir', 'storage_path'].find((name) => args.any(name));
  if (folder)
    throw new Refusal(`${folder} is refused: a client can't name the server's folders. Use write_file.`);
  const type = typeNamed(
    (args.text('sandbox_type', '') || args.text('args', '') || 'base').slice(0, 200).replace(/_async$/, ''),
  ).name;
  const meta = new Arguments(args.object('meta', {}));
  const key = meta.has('session_ctx_id') ? meta.text('session_ctx_id') : undefined;
  if (key && key.length > KEY_LENGTH)
    throw new Refusal(`session_ctx_id may have ${KEY_LENGTH} characters at most.`);
  const environment = args.object('environment', {});
  if (!isStringRecord(environment)) throw new Refusal('The values in environment must be text.');
  return { type, key, environment };
}

async function create({ args, sessions, claimed, signal, onWarning }: RouteRequest): Promise<Reply> {
  const { type, key, environment } = creationIn(args);
  try {
    const sandbox = await sessions.create(type, { key, environment, signal });
    const reused = claimed.has(sandbox);
    claimed.add(sandbox);
    return { data: sandbox.id, ...(reused && { reused }), ...(sessions.keeps && { kept: true }) };
  } catch (error) {
    // AgentScope's client would take an error's text for the id, and it shows nothing beside `data`.
    if (!signal.aborted) onWarning(`A ${type} sandbox did not start. ${explained(error)}`);
    return { data: null, detail: explained(error) };
  }
}

export function infoOf({
  id,
  type,
  key,
  state,
}: Pick<LocalSandbox, 'id' | 'type' | 'key' | 'state'>): object {
  return {
    session_id: id,
    container_id: id,
    container_name: id,
    url: '',
    ports: [],
    mount_dir: null,
    storage_path: null,
    runtime_token: null,
    // The client takes the first type whose name occurs in this.
    version: `${IMAGE_PREFIX}${type}:${version}`,
    meta: key === undefined ? {} : { session_ctx_id: key },
    sandbox_type: type,
    state,
  };
}

/** A route that answers `unknown`, and no error, for an id that it doesn't know. */
function about(unknown: unknown, act: (sandbox: LocalSandbox) => unknown): Route {
  return {
    takes: ['identity', 'args'],
    async answer({ sessions, args }) {
      const sandbox = sessions.find(identityIn(args));
      return { data: sandbox ? await act(sandbox) : unknown };
    },
  };
}

const CREATE: Route = {
  takes: ['sandbox_type', 'meta', 'environment', 'mount_dir', 'storage_path', 'args'],
  answer: create,
};

/** The routes that make, find and end sandboxes. */
export const SANDBOX_ROUTES: Record<string, Route> = {
  create: CREATE,
  create_from_pool: CREATE,
  get_session_mapping: {
    takes: ['session_ctx_id', 'args'],
    async answer({ sessions, args }) {
      const key = firstIn(args, 'session_ctx_id');
      await sessions.adoptIfUnknown(key);
      return { data: sessions.sandboxesOf(key).map(({ id }) => id) };
    },
  },
  list_session_keys: { takes: [], answer: ({ sessions }) => ({ data: sessions.keys() }) },
  get_info: { takes: ['identity', 'args'], answer: (call) => ({ data: infoOf(sandboxIn(call)) }) },
  // One without a process starts at its next call, so every known sandbox is healthy.
  check_health: { takes: ['identity'], answer: (call) => ({ data: Boolean(sandboxIn(call)) }) },
  get_status: about(null, ({ state }) => (state === 'running' ? 'running' : 'exited')),
  start: about(false, (sandbox) => sandbox.start().then(() => true)),
  stop: about(false, (sandbox) => sandbox.stop().then(() => true)),
  release: {
    takes: ['identity'],
    answer: async ({ sessions, args }) => ({ data: await sessions.releaseSandbox(identityIn(args)) }),
  },
  cleanup: { takes: [], answer: ({ sessions }) => sessions.releaseAll().then(() => ({ data: null })) },
};
