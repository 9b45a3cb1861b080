import { codedError, messageOf } from '../../../base/errors';

type Implementation = (args: unknown, api: unknown) => unknown;
type Bridges = Record<string, { real?: Implementation; mock?: Implementation } | undefined>;

export interface Bridge {
  api: object;
  /** Runs one call. A mode that it sets does not reach the next. */
  keepingMode(call: () => unknown): Promise<unknown>;
  /** The bridge that a failure came from, also where the script caught the error and reported its message. */
  operationThatFailed(thrown: unknown, message: string): string | undefined;
}

/** `this.api.bridge`: each outside effect of a tool has a real form, and a mock for dry runs. */
export function createBridge(tool: Record<string, unknown>, isDryRun: boolean): Bridge {
  let declared: Bridges | undefined;
  let lastFailure: { operation: string; error: unknown } | undefined;
  let usesMocks = isDryRun;
  const bridges = () =>
    (declared ??= typeof tool.getBridges === 'function' ? (tool.getBridges() as Bridges) : {});

  async function run(form: 'real' | 'mock', operation: string, args: unknown): Promise<unknown> {
    const bridge = Object.hasOwn(bridges(), operation) ? bridges()[operation] : undefined;
    const implementation = bridge?.[form];
    if (typeof implementation !== 'function') {
      const hint = `Return { '${operation}': { real, mock } } from getBridges().`;
      throw bridge
        ? codedError('NO_BRIDGE_IMPLEMENTATION', `The bridge "${operation}" has no ${form} function.`, hint)
        : codedError('NO_BRIDGE_DEFINED', `There is no bridge "${operation}".`, hint);
    }
    try {
      return await implementation.call(tool, args, tool.api);
    } catch (error) {
      lastFailure = { operation, error };
      throw error;
    }
  }

  function setMode(mode: unknown): void {
    if (mode !== 'execute' && mode !== 'dryrun') {
      const message = `The bridge has no mode "${String(mode)}".`;
      throw codedError('INVALID_BRIDGE_MODE', message, "Pass 'execute' or 'dryrun'.");
    }
    usesMocks = isDryRun || mode === 'dryrun';
  }

  async function dryRun(operation: string, args: unknown = {}) {
    try {
      return { success: true, operation, result: await run('mock', operation, args) };
    } catch (error) {
      const { code = 'DRYRUN_FAILED' } = Object(error) as { code?: string };
      return { success: false, operation, error: { code, message: messageOf(error) } };
    }
  }

  async function dryRunAll() {
    const all = [];
    for (const operation of Object.keys(bridges())) {
      const args: unknown = typeof tool.getMockArgs === 'function' ? tool.getMockArgs(operation) : undefined;
      all.push(await dryRun(operation, args));
    }
    const success = all.filter((result) => result.success).length;
    return {
      summary: { total: all.length, success, failed: all.length - success },
      results: Object.fromEntries(all.map((result) => [result.operation, result])),
    };
  }

  return {
    api: {
      execute: (operation: string, args?: unknown) => run(usesMocks ? 'mock' : 'real', operation, args),
      isDryRun: () => usesMocks,
      getMode: () => (usesMocks ? 'dryrun' : 'execute'),
      setMode,
      dryRun,
      dryRunAll,
      getBridgeOperations: () =>
        Object.entries(bridges()).map(([operation, forms]) => ({
          operation,
          hasReal: Boolean(forms?.real),
          hasMock: Boolean(forms?.mock),
        })),
    },
    async keepingMode(call) {
      const before = usesMocks;
      try {
        return await call();
      } finally {
        usesMocks = before;
      }
    },
    operationThatFailed: (thrown, message) =>
      lastFailure && (lastFailure.error === thrown || message.includes(messageOf(lastFailure.error)))
        ? lastFailure.operation
        : undefined,
  };
}
