import type { Printed } from '../../../protocol/session-guest';
import { captureOutput, newMarker, type CapturedOutput, type OutputListener } from './capture';
import { started, type Jobs } from './jobs';

// Node hands a child sockets, on which `> /dev/stderr` fails. Through `cat`, the command gets real pipes.
// Without --norc, bash takes a socket for a remote login and reads ~/.bashrc.
const WRAPPER = `if command -v bash >/dev/null; then run='bash --norc'; else run=/bin/sh; fi
{ { $run -c "$1" 3>&-; s=$?; printf '%s%03d' "$2" $s; printf '%s000' "$2" >&2; } 2>&1 >&3 3>&- |
  command -p cat >&2 3>&-; } 3>&1 | command -p cat`;
// Linux takes 128 KiB in one argument.
const LONGEST_ARGUMENT = 100_000;
const KILLED = 137;

/** Runs one command in a new shell. What it leaves in the background goes on. */
export async function runCommand(
  jobs: Jobs,
  id: number,
  command: string,
  onOutput: OutputListener,
): Promise<Printed & { code: number }> {
  const marker = newMarker();
  const isLong = Buffer.byteLength(command) > LONGEST_ARGUMENT;
  // After a space, a command that begins with - or + is no option of `sh` or `eval`.
  const args = ['-c', WRAPPER, 'sh', isLong ? 'eval " $(command -p cat)"' : ` ${command}`, marker];
  const child =
    process.platform === 'win32'
      ? jobs.spawn({ command }, { shell: true })
      : jobs.spawn({ command: '/bin/sh', args });
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));

  let output: CapturedOutput | undefined;
  const stop = () => {
    jobs.signal(child, 'SIGKILL');
    return output?.soFar();
  };
  const collect = async () => {
    await started(child);
    child.stdin.end(isLong ? command : '');
    output = captureOutput(child, marker, onOutput);
    const { status, ...printed } = await output.whole;
    return { ...printed, code: status ?? (await exited) ?? KILLED };
  };
  return jobs.track(id, stop, collect()).finally(() => jobs.trackLeftovers(id, child));
}
