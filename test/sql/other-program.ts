import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const END = 'end of answer';

/** A sqlite3 program that keeps `file` open, and has not yet read it. */
export async function otherProgram(file) {
  const child = spawn('sh', ['-c', 'exec sqlite3 "$0" 2>&1', file], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  /** What it prints for this SQL, errors included. */
  async function run(sql) {
    child.stdin.write(`${sql};\n.print ${END}\n`);
    const printed = [];
    for (let line = await lines.next(); !line.done && line.value !== END; line = await lines.next())
      printed.push(line.value);
    return printed.join('\n');
  }

  await run('pragma busy_timeout = 20000');
  return { run, close: () => (child.stdin.end(), exited), crash: () => (child.kill('SIGKILL'), exited) };
}

/** Call it in a `describe`. The programs end with their test. */
export function useOtherPrograms() {
  const programs = [];
  afterEach(() => Promise.all(programs.splice(0).map((program) => program.crash())));
  return async (file) => {
    const program = await otherProgram(file);
    programs.push(program);
    return program;
  };
}
