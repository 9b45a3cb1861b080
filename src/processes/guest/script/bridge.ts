import { codedError, messageOf } from '../../../base/errors';

type Implementation = (args: unknown, api: unknown) => unknown;
type Bridges = Record<string, { real?: Implementation; mock?: Implementation } | undefined>;

export interface Bridge {
  api: { execute(operation: string, args?: unknown): Promise<unknown>; isDryRun(): boolean };
  /** The bridge that a failure came from, also where the script caught the error and reported its message. */
  operationThatFailed(thrown: unknown, message: string): string | undefined;
}

/** `this.api.bridge`: each outside effect of a tool has a real form, and a mock for dry runs. */
export function createBridge(tool: Record<string, unknown>, dryRun: boolean): Bridge {
  let bridges: Bridges | undefined;
  let lastFailure: { operation: string; error: unknown } | undefined;
  const mode = dryRun ? 'mock' : 'real';

  async function execute(operation: string, args?: unknown): Promise<unknown> {
    bridges ??= typeof tool.getBridges === 'function' ? (tool.getBridges() as Bridges) : {};
    const bridge = Object.hasOwn(bridges, operation) ? bridges[operation] : undefined;
    const implementation = bridge?.[mode];
    if (typeof implementation !== 'function') {
      const hint = `Return { '${operation}': { real, mock } } from getBridges().`;
      throw bridge
        ? codedError('NO_BRIDGE_IMPLEMENTATION', `The bridge "${operation}" has no ${mode} function.`, hint)
        : codedError('NO_BRIDGE_DEFINED', `There is no bridge "${operation}".`, hint);
    }
    try {
      return await implementation.call(tool, args, tool.api);
    } catch (error) {
      lastFailure = { operation, error };
      throw error;
    }
  }

  return {
    api: { execute, isDryRun: () => dryRun },
    operationThatFailed: (thrown, message) =>
      lastFailure && (lastFailure.error === thrown || message.includes(messageOf(lastFailure.error)))
        ? lastFailure.operation
        : undefined,
  };
}
