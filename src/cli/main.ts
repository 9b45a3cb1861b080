#!/usr/bin/env node
import { Output } from './output';
import { runProgram } from './program';

const argv = process.argv.slice(2);

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  // Once only: a second Ctrl-C ends the process on the spot.
  process.once(signal, () => interruption.abort());
}

// Known before parsing, so that wrong usage is reported as JSON too.
const json = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined).includes('--json');

void runProgram(argv, new Output(json), interruption.signal).then((exitCode) => {
  // Not process.exit(), which would cut off output that a pipe has not taken yet.
  process.exitCode = exitCode;
});
