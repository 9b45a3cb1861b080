import type { Writable } from 'node:stream';
import type { LogEntry } from '../../model/outcome';
import { MCP_LIMITS } from './limits';

/** Many clients never read a server's standard error, where every line would then wait in memory. */
export function boundedLog(stream: Writable, write: (entry: LogEntry) => void): (entry: LogEntry) => void {
  let dropped = 0;
  const sayDropped = () => {
    write({ level: 'warn', message: `${dropped} log messages were dropped while nothing read them.` });
    dropped = 0;
  };
  return (entry) => {
    if (stream.writableLength < MCP_LIMITS.unreadBytes) write(entry);
    else if (dropped++ === 0) stream.once('drain', sayDropped);
  };
}
