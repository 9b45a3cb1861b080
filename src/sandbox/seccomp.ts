const ARCHITECTURES: Record<string, { audit: number; socket: number } | undefined> = {
  x64: { audit: 0xc000003e, socket: 41 },
  arm64: { audit: 0xc00000b7, socket: 198 },
};

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [CALL_NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, REFUSE] = [0x7fff0000, 0x00050000 + 13];
const [AF_UNIX, IO_URING_SETUP, X32_CALLS] = [1, 425, 0x40000000];

/**
 * A seccomp program that refuses Unix sockets, which no mount keeps out and which a worker or an addon could open
 * behind the guest's guard. Undefined on a processor that it is not written for.
 */
export function unixSocketFilter(): Buffer | undefined {
  const numbers = ARCHITECTURES[process.arch];
  if (!numbers) return undefined;
  // Each row: the operation, how many rows to skip if true and if false, and the operand.
  const program = [
    [LOAD, 0, 0, ARCHITECTURE],
    [IF_EQUAL, 0, 7, numbers.audit],
    [LOAD, 0, 0, CALL_NUMBER],
    [IF_AT_LEAST, 5, 0, X32_CALLS],
    [IF_EQUAL, 4, 0, IO_URING_SETUP],
    [IF_EQUAL, 0, 2, numbers.socket],
    [LOAD, 0, 0, FIRST_ARGUMENT],
    [IF_EQUAL, 1, 0, AF_UNIX],
    [RETURN, 0, 0, ALLOW],
    [RETURN, 0, 0, REFUSE],
  ] as const;
  return Buffer.from(
    Uint32Array.from(program.flatMap(([op, yes, no, operand]) => [op | (yes << 16) | (no << 24), operand]))
      .buffer,
  );
}
