import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { spawnProgram } from '../spawn-program';

const DEFAULT_TIMEOUT_MS = 30_000;

export interface ExecuteOptions {
  cwd?: string;
  /** Added to the script's own environment. */
  env?: Record<string, string>;
  timeout?: number;
  shell?: boolean | string;
  input?: string | Uint8Array;
}

export interface ExecuteResult {
  success: boolean;
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** `this.api.execute`. A program that fails or is missing gives a result; only a denial rejects. */
export function execute(
  command: string,
  args: string[] = [],
  options: ExecuteOptions = {},
): Promise<ExecuteResult> {
  return new Promise((resolve) => {
    const { cwd, shell, input, timeout = DEFAULT_TIMEOUT_MS } = options;
    const env = { ...process.env, ...options.env };
    const child = spawnProgram(command, args, { cwd, shell, env }) as ChildProcessWithoutNullStreams;
    const output = { stdout: '', stderr: '' };
    const finish = (exitCode: number | null) => {
      clearTimeout(timer);
      const [stdout, stderr] = [output.stdout, output.stderr].map((text) => text.replace(/\r?\n$/, ''));
      resolve({ success: exitCode === 0, exitCode, stdout: stdout!, stderr: stderr! });
    };
    const giveUp = (reason: string) => {
      output.stderr += reason;
      child.kill('SIGKILL');
      finish(null);
    };
    const timer =
      timeout > 0
        ? setTimeout(giveUp, timeout, `${command} did not finish within ${timeout} ms.`)
        : undefined;
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
    }
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', (error) => giveUp(error.message)).on('close', finish);
  });
}
