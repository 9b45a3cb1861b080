// The protocol's routes, answered from a namespace: what concerns one sandbox is passed on to its Pod.
import { ToolcribError } from '../../../base/errors';
import { failure } from '../../../model/outcome';
import { WIRE_HEADER, WIRE_VERSION } from '../../../sessions/remote/wire';
import { FILE_ROUTE } from '../file-routes';
import { Refusal } from '../request';
import { ROUTES, type Answer, type Call, type Endpoint, type Exchange, type Responder } from '../responder';
import { explained, firstIn, identityIn, noSuchSandbox } from '../route';
import { creationIn, infoOf } from '../sandbox-routes';
import { resultOf } from '../tool-routes';
import { PodUnreachable } from './pod-client';
import type { PodSessions, SandboxInfo } from './sessions';

export interface GatewayOptions {
  sessions: PodSessions;
  /** Tells Toolcrib's client to release nothing when it stops. */
  keep?: boolean;
  onWarning(message: string): void;
}

const podLost = (): ToolcribError =>
  new ToolcribError(
    'CRASHED',
    "The session's Pod was lost during the call, which may or may not have taken effect.",
    {
      hint: 'Call again: the Pod is replaced, and the result says what was lost.',
    },
  );

const isUnknown = (error: unknown): boolean => error instanceof ToolcribError && error.code === 'NOT_FOUND';

export function gatewayResponder({ sessions, keep, onWarning }: GatewayOptions): Responder {
  async function forward(id: string, exchange: Exchange, body?: object): Answer {
    const pod = await sessions.reach(id);
    return pod.forward(exchange, body).catch((error: unknown) => {
      throw error instanceof PodUnreachable ? podLost() : error;
    });
  }
  const passOn = (call: Call): Answer => forward(identityIn(call.args), call, call.body);

  async function create({ args }: Call): Answer {
    const creation = creationIn(args);
    try {
      const { id, isNew } = await sessions.create(creation);
      return { data: id, ...(!isNew && { reused: true }), ...(keep && { kept: true }) };
    } catch (error) {
      onWarning(`A ${creation.type} sandbox did not start. ${explained(error)}`);
      return { data: null, detail: explained(error) };
    }
  }

  const callTool = (call: Call): Answer =>
    passOn(call).catch((error: unknown) => {
      const outcome = failure(error);
      if (call.request.headers[WIRE_HEADER] === WIRE_VERSION) return { data: { outcome, logs: [] } };
      if (isUnknown(error) || error instanceof Refusal) throw error;
      // In a result, so that the model reads it.
      return { data: resultOf(outcome, false) };
    });

  async function described({ args }: Call): Promise<SandboxInfo> {
    const info = await sessions.describe(identityIn(args));
    if (!info) throw noSuchSandbox(identityIn(args));
    return info;
  }

  const answers: Record<string, Endpoint['answer']> = {
    create,
    create_from_pool: create,
    call_tool: callTool,
    get_session_mapping: async ({ args }) => ({
      data: await sessions.idsOf(firstIn(args, 'session_ctx_id')),
    }),
    list_session_keys: async () => ({ data: await sessions.keys() }),
    get_info: async (call) => ({ data: infoOf(await described(call)) }),
    check_health: async (call) => ({ data: Boolean(await described(call)) }),
    async get_status({ args }) {
      const info = await sessions.describe(identityIn(args));
      return { data: info ? (info.state === 'running' ? 'running' : 'exited') : null };
    },
    start: (call) =>
      passOn(call).catch((error: unknown) => (isUnknown(error) ? { data: false } : Promise.reject(error))),
    stop: async ({ args }) => ({ data: await sessions.stop(identityIn(args)) }),
    release: async ({ args }) => ({ data: await sessions.release(identityIn(args)) }),
    cleanup: () => sessions.releaseAll().then(() => ({ data: null })),
  };

  return {
    routes: new Map(
      Object.entries(ROUTES).map(([name, { takes }]) => [name, { takes, answer: answers[name] ?? passOn }]),
    ),
    answerFile: (exchange) =>
      forward(FILE_ROUTE.exec(exchange.request.url!.split('?', 1)[0]!)![1]!, exchange).catch(
        (error: unknown) => {
          throw new Refusal(
            explained(error),
            isUnknown(error) ? 404 : 500,
            {},
            ToolcribError.from(error).toJSON(),
          );
        },
      ),
  };
}
