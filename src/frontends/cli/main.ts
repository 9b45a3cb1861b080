import { runProgram } from './program';

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  // Once only: a second Ctrl-C ends the process on the spot.
  process.once(signal, () => interruption.abort());
}

// Not process.exit(), which would cut off output that a pipe has not taken yet.
void runProgram(process.argv.slice(2), interruption.signal).then((code) => (process.exitCode = code));
