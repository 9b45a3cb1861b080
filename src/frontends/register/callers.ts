import path from 'node:path';
import { fileURLToPath } from 'node:url';

const FRAMES = 50;

/** The files on the stack below `callee`, nearest first. */
export function callerFiles(callee: (...args: never[]) => unknown): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Object.assign(Error, {
      prepareStackTrace: (_error: Error, sites: unknown) => sites,
      stackTraceLimit: FRAMES,
    });
    Error.captureStackTrace(holder, callee);
    return (Array.isArray(holder.stack) ? holder.stack : [])
      .map((site) => site.getFileName() ?? '')
      .map((name) => (name.startsWith('file:') ? fileURLToPath(name) : name))
      .filter((file) => path.isAbsolute(file));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
