import { ToolcribError } from '../../base/errors';
import { listOf } from '../../base/json';
import { MIB } from '../../base/limits';
import type { Script } from '../../model/script';
import { declaredVariables, isSecretVariable } from '../../model/variables';
import type { HttpRequest, HttpResponse } from '../../protocol/http';
import type { Traffic } from '../../run/call';
import type { Case } from '../case';
import { describeDifferences } from '../compare';
import { replayedResponse, storedRequest, storedResponse, textOf, type Exchange } from './exchange';
import { RECORDING_BYTES, type CaseRecording } from './file';
import { requestDifferences } from './matching';
import { placeholderFor, type Redactor } from './redactor';

type Sent = Record<string, unknown>;
type Variables = Record<string, string>;

const SHOWN_URL = 300;

function messageIn({ headers, bytes }: Sent): Pick<HttpRequest, 'headers' | 'bytes'> {
  return {
    headers: listOf(headers).map((header) => [
      String(listOf(header)[0]).toLowerCase(),
      String(listOf(header)[1]),
    ]),
    bytes: bytes instanceof Uint8Array ? bytes : new Uint8Array(),
  };
}

function requestIn(sent: Sent, redactor: Redactor): HttpRequest {
  const request = { ...messageIn(sent), method: String(sent.method), url: String(sent.url) };
  redactor.learnFrom(request.headers, request.url, textOf(request.bytes).text);
  return request;
}

/** Tells the redactor of a call's secret variables, and gives their names. */
function noteSecrets(
  redactor: Redactor,
  script: Script,
  variables: Variables,
  secretStorage: Variables,
): string[] {
  const names = Object.keys(variables).filter(
    (name) => variables[name] && (isSecretVariable(name, script) || Object.hasOwn(secretStorage, name)),
  );
  for (const name of names) redactor.addVariable(name, variables[name]!);
  return names;
}

/** Keeps the exchanges of one case as they pass. */
export class Recorder implements Traffic {
  readonly mode = 'record';
  /** Why what it has is no whole recording. */
  fault: string | undefined;
  /** The MCP servers that the case reached. Their requests are not seen. */
  readonly servers = new Set<string>();
  private readonly exchanges: { request: HttpRequest; response?: HttpResponse }[] = [];
  private readonly secrets = new Set<string>();
  private size = 0;

  readonly handlers = {
    recordRequest: (sent: Sent): number => {
      const request = requestIn(sent, this.redactor);
      return this.admits(sent, request) ? this.exchanges.push({ request }) - 1 : -1;
    },
    recordResponse: (sent: Sent): void => {
      const exchange = this.exchanges[Number(sent.id)];
      const { status, statusText, url } = sent;
      const response = { ...messageIn(sent), status: Number(status), statusText: String(statusText) };
      this.redactor.learnFrom(response.headers, textOf(response.bytes).text);
      if (exchange && this.admits(sent, exchange.request))
        exchange.response = { ...response, ...(typeof url === 'string' && { url }) };
    },
  };

  constructor(private readonly redactor: Redactor) {}

  variablesFor(script: Script, given: Variables, secretStorage: Variables): Variables {
    if (script.server) this.servers.add(script.server.name);
    for (const name of noteSecrets(this.redactor, script, given, secretStorage)) this.secrets.add(name);
    return given;
  }

  get hasUnanswered(): boolean {
    return this.exchanges.some(({ response }) => !response);
  }

  /** Best taken last, as a later case may show that a value is a credential. */
  recording(): Omit<CaseRecording, 'name'> {
    const exchanges = this.exchanges.map(({ request, response }) => ({
      request: storedRequest(request, this.redactor),
      ...(response && { response: storedResponse(response, this.redactor) }),
    }));
    return { ...(this.secrets.size > 0 && { variables: [...this.secrets].sort() }), exchanges };
  }

  private admits({ bytes, fault, headers, url }: Sent, request: HttpRequest): boolean {
    this.size += (bytes instanceof Uint8Array ? bytes.length : 0) + JSON.stringify([headers, url]).length;
    if (typeof fault === 'string')
      this.fault ??= `A body of ${this.redactor.redact(request.url).slice(0, SHOWN_URL)} ${fault}.`;
    if (this.size > RECORDING_BYTES)
      this.fault ??= `Its requests and responses are over ${RECORDING_BYTES / MIB} MiB.`;
    return this.fault === undefined;
  }
}

/** Answers the requests of one case from its recording. Each exchange serves once, in the order of its equals. */
export class Player implements Traffic {
  readonly mode = 'replay';
  /** About the first request that was not recorded. It fails the case even where the script caught the error. */
  fault: string | undefined;
  private readonly unused: Set<Exchange>;

  readonly handlers = {
    replayRequest: (sent: Sent): HttpResponse | null => {
      const made = storedRequest(requestIn(sent, this.redactor), this.redactor);
      const compare = ({ request }: Exchange) =>
        requestDifferences(request, made, this.item.ignoreInRequests);
      const found = [...this.unused].find((exchange) => compare(exchange).length === 0);
      if (found) {
        this.unused.delete(found);
        return found.response ? replayedResponse(found.response, this.redactor) : null;
      }
      const candidates = this.unused.size > 0 ? [...this.unused] : (this.recording?.exchanges ?? []);
      const [nearest] = candidates.map(compare).sort((a, b) => a.length - b.length);
      let detail = 'This case has no recorded request.';
      if (nearest?.length === 0) detail = 'It was made more often than it was recorded.';
      else if (nearest) detail = `It differs from the nearest recorded one:\n${describeDifferences(nearest)}`;
      const message = `This request was not recorded: ${made.method} ${made.url.slice(0, SHOWN_URL)}`;
      this.fault ??= `${message}\n${detail}`;
      throw new ToolcribError('TOOL_FAILED', message);
    },
  };

  constructor(
    private readonly redactor: Redactor,
    private readonly item: Pick<Case, 'expect' | 'ignoreInRequests'>,
    private readonly recording: Omit<CaseRecording, 'name'> | undefined,
  ) {
    this.unused = new Set(recording?.exchanges);
  }

  /** A secret that was set for the recording, or is required, gets a placeholder. An optional one stays unset. */
  variablesFor(script: Script, given: Variables, secretStorage: Variables): Variables {
    const { expect } = this.item;
    const isMeantToLack = expect && 'error' in expect && expect.error === 'MISSING_ENV_VAR';
    const required = declaredVariables(script).filter(
      (variable) => variable.required && variable.secret && variable.default === undefined && !isMeantToLack,
    );
    const wanted = [...(this.recording?.variables ?? []), ...required.map(({ name }) => name)];
    const placeholders = wanted
      .filter((name) => !given[name])
      .map((name) => [name, placeholderFor(name)] as const);
    const variables = { ...given, ...Object.fromEntries(placeholders) };
    noteSecrets(this.redactor, script, variables, secretStorage);
    for (const name of wanted) this.redactor.addVariable(name, variables[name]!);
    return variables;
  }
}
