import { tryOr, ToolcribError, type ErrorCode } from '../../../base/errors';
import { fieldsOf, isRecord } from '../../../base/json';
import { isGenerator } from '../../../model/results';
import type { OpenRequest, PrepareRequest, Report, ScriptFailure } from '../../../protocol/script-guest';
import type { HttpHostApi } from '../../../protocol/http';
import { DATABASE_GLOBAL } from '../../../protocol/eidos';
import { encodeValue, PARAMETERS, parseValue, RESULT } from '../../../protocol/json-encoding';
import { createEidos, type Eidos } from '../eidos/global';
import type { HostLink } from '../host-link';
import type { HttpInterception } from '../http/interception';
import { callByKind } from '../kinds';
import { Loader } from '../loader/loader';
import { locateError } from '../loader/locate';
import { validatorFor, type Validate } from '../schemas';
import { loadValidator } from '../schemas/compiled';
import { toolCaller, type ScriptHost } from './api';
import { GUEST_FORMATS } from '../formats';
import { thrownFailure } from './failures';
import type { CallContext, ScriptAdapter } from '../formats/adapter';
import { loaderGlobals } from '../../../base/specifiers';
import { problemsFailure, returnedFailure } from '../../../protocol/failures';

function compiledValidator(code: string | undefined): Validate | undefined {
  const check = code === undefined ? undefined : loadValidator(code);
  return check && ((value) => ({ value, problems: check(value) }));
}

/** What it returns, or else what it yielded last. */
async function lastValueOf(generator: Generator | AsyncGenerator): Promise<unknown> {
  for (let last: unknown; ;) {
    const step = await generator.next();
    const value: unknown = await step.value;
    if (step.done) return value === undefined ? last : value;
    last = value;
  }
}

/** One script in its guest, from loading to retirement. */
export class ScriptRuntime {
  private readonly loader: Loader;
  private adapter!: ScriptAdapter;
  private eidos: Eidos | undefined;
  private checkInput: Validate | undefined;
  private checkOutput: Validate | undefined;
  private http: HttpInterception | undefined;
  private controller: AbortController | undefined;
  private failCurrentStep: ((report: Report) => void) | undefined;

  constructor(
    private readonly host: ScriptHost,
    private readonly request: OpenRequest,
  ) {
    this.loader = new Loader(request, (link) => host.callSync('module', link));
    process.on('uncaughtException', (error) => {
      // Between calls there is nobody to tell, and the next call gets a fresh process.
      if (!this.failCurrentStep) process.exit(1);
      this.failCurrentStep({ failure: this.failureOf(error, 'TOOL_FAILED'), spent: true });
    });
  }

  open(): Promise<Report> {
    return this.step('INVALID_SCRIPT', async () => {
      const { request, loader } = this;
      const loadModule = loader.loadModuleFrom(request.entry.file);
      Object.assign(process.env, request.variables);
      Object.assign(globalThis, loaderGlobals(loadModule));
      loader.redirectCreateRequire();
      if (request.globals.includes(DATABASE_GLOBAL)) {
        this.eidos = createEidos(this.host as HostLink);
        Object.assign(globalThis, { eidos: this.eidos.global });
      }
      if (request.http) {
        const { HttpInterception } = await import('../http/interception');
        this.http = new HttpInterception(
          this.host as HostLink<unknown> as HostLink<HttpHostApi>,
          request.http,
        );
      }
      if (request.globals.includes('callTool'))
        Object.assign(globalThis, { callTool: toolCaller(this.host) });
      const format = GUEST_FORMATS[request.format]!;
      const loaded = await loader.loadEntry(format.wrapPackage);
      this.adapter = format(loaded, request, { host: this.host, loadModule });
      return {};
    });
  }

  describe(parts: string[]): Promise<Report> {
    return this.step('INVALID_SCRIPT', async () => {
      const described: Record<string, unknown> = {};
      for (const part of parts) Object.assign(described, await this.adapter.describe(part));
      return { bytes: encodeValue(described, { what: 'The metadata', invalid: 'INVALID_SCRIPT' }) };
    });
  }

  prepare(request: PrepareRequest): Promise<Report> {
    return this.step('TOOL_FAILED', async () => {
      const { input, output } = (await this.adapter.schemas?.()) ?? {};
      this.checkInput = validatorFor(input) ?? compiledValidator(request.input);
      this.checkOutput = validatorFor(output) ?? compiledValidator(request.output);
      await this.adapter.prepare(request);
      return {};
    });
  }

  call(input: Uint8Array, spread: boolean): Promise<Report> {
    return this.step('TOOL_FAILED', async () => {
      const given = parseValue(input, PARAMETERS);
      const checked = await this.checkInput?.(given);
      const params = checked ? checked.value : given;
      let problems = checked?.problems ?? [];
      if (problems.length === 0 && this.adapter.validate) problems = await this.adapter.validate(params);
      if (problems.length > 0)
        return { failure: problemsFailure('INVALID_PARAMS', 'Invalid parameters', problems) };
      const args = spread
        ? (params as unknown[])
        : this.adapter.argumentsFor(params, this.newContext(), given);
      const returned = await callByKind((list) => this.adapter.apply(list), args, this.request);
      const result = isGenerator(returned) ? await lastValueOf(returned) : returned;
      if (this.eidos) await this.eidos.settled();
      return this.reportOn(result);
    });
  }

  abort(): void {
    this.controller?.abort();
  }

  async retire(): Promise<void> {
    await this.adapter.cleanUp?.();
  }

  private newContext(): CallContext {
    const controller = (this.controller = new AbortController());
    return {
      // A getter: most scripts never read it, and making a signal is slow.
      get signal() {
        return controller.signal;
      },
      onProgress: (progress) => {
        if (this.controller !== controller) return;
        const { step, total, message } = isRecord(progress) ? progress : fieldsOf({ message: progress });
        const [done, all] = [step, total].map((value) => (typeof value === 'number' ? value : undefined));
        this.host.notify('progress', { step: done, total: all, message: message?.toString() });
      },
    };
  }

  private async reportOn(result: unknown): Promise<Report> {
    let bytes: Uint8Array;
    try {
      bytes = encodeValue(result, RESULT);
    } catch (error) {
      return {
        failure: error instanceof ToolcribError ? error.toJSON() : this.failureOf(error, 'INVALID_RESULT'),
      };
    }
    const failure = returnedFailure(result);
    if (failure) return { bytes, failure: this.explained(failure, undefined) };
    const problems = (await this.checkOutput?.(parseValue(bytes, RESULT)))?.problems ?? [];
    if (problems.length === 0) return { bytes };
    const lead = 'The result breaks its output schema';
    return { bytes, failure: problemsFailure('INVALID_RESULT', lead, problems) };
  }

  /** Settles with the step's own report, or with an error that it throws, now or from a callback. */
  private step(code: ErrorCode, work: () => Promise<Report>): Promise<Report> {
    return new Promise<Report>((resolve) => {
      const end = (report: Report) => {
        if (this.failCurrentStep === end) this.failCurrentStep = this.controller = undefined;
        resolve(this.http ? this.http.settled().then(() => report) : report);
      };
      this.failCurrentStep = end;
      work().then(end, (error: unknown) => end({ failure: this.failureOf(error, code) }));
    });
  }

  private failureOf(thrown: unknown, code: ErrorCode): ScriptFailure {
    const failure = { ...thrownFailure(thrown, code), location: locateError(thrown, this.loader.files) };
    return failure.code === 'TOOL_FAILED' ? this.explained(failure, thrown) : failure;
  }

  private explained(failure: ScriptFailure, thrown: unknown): ScriptFailure {
    // A broken error table must not hide the failure that it was asked about.
    const known = tryOr(() => this.adapter.explain?.(failure.message, thrown), undefined);
    const { scriptCode = failure.scriptCode, hint = failure.hint } = known ?? {};
    return { ...failure, scriptCode, hint };
  }
}
