/** What is kept of each of a command's two streams. */
export const OUTPUT_BYTES = 4 * 1024 * 1024;
/** What is kept of a cell's images, together. */
export const IMAGE_BYTES = 5 * 1024 * 1024;

export type Variables = Readonly<Record<string, string>>;

export interface Printed {
  stdout: string;
  stderr: string;
}

export interface CellResult extends Printed {
  /** The Python of earlier cells is gone, and no result has said so yet. */
  restarted: boolean;
  /** It ended in an exception, or ended Python. */
  raised: boolean;
  /** In base64. */
  images: { data: string; mimeType: string }[];
}

/** The host numbers each command, cell and program, so that it can stop one that has not answered yet. */
export interface Job {
  id: number;
}

export interface ProgramRequest {
  command: string;
  args?: readonly string[];
  env?: Variables;
}

export interface SessionHostApi {
  /** Lines that a command or a cell has just printed, without the last line break. */
  output(printed: Job & { stream: keyof Printed; text: string }): void;
}

/** What the guest of a session's sandbox answers. */
export interface SessionGuestApi {
  /** Sets the variables of all that it starts from now on. */
  prepare(request: { env: Variables }): void;
  runCommand(request: Job & { command: string }): Printed & { code: number };
  runCell(request: Job & { code: string }): CellResult;
  startProgram(request: Job & ProgramRequest): void;
  /** A shell on a pseudo-terminal. Its input is lines of JSON: text to type, or `[rows, columns]`. */
  startTerminal(request: Job & { rows: number; columns: number }): void;
  write(request: Job & { text: string }): void;
  /** Waits for a program's next output. Once it has ended, gives the end of its standard error instead. */
  read(request: Job): { text: string } | { ended: string };
  /** Gives what a command or a cell had printed by then. */
  stop(request: Job): Printed | void;
}
