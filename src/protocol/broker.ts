/** On a refusal or failure, the error code that the guest gives its script. */
export const BROKER_ERROR_HEADER = 'x-toolcrib-error';
/** Followed by a name. The answer lists its addresses as JSON. */
export const BROKER_LOOK_UP_PATH = '/look-up/';

interface Stream extends NodeJS.ReadWriteStream {
  destroy(): unknown;
  readonly readableEnded: boolean;
}

/** Joins two streams both ways. A half-close passes through, and an abrupt end of either ends the other. */
export function splice(first: Stream, second: Stream): void {
  for (const [from, to] of [
    [first, second],
    [second, first],
  ] as const) {
    from.on('error', () => undefined).on('close', () => from.readableEnded || to.destroy());
    from.pipe(to);
  }
}
