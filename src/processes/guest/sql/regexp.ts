import type { SqlValue } from '../../../model/sql';
import type { Implementation } from './scripts';

const textOf = (value: SqlValue) =>
  value instanceof Uint8Array ? Buffer.from(value).toString() : String(value);

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    // Unicode mode refuses harmless escapes, such as `\-`.
    return new RegExp(pattern);
  }
}

/** What `text REGEXP pattern` calls. */
export function regexpFunction(): Implementation {
  const compiled = new Map<SqlValue, RegExp>();
  return {
    arity: { least: 2, most: 2 },
    files: () => [],
    call(...args) {
      const [pattern, text] = args as [SqlValue, SqlValue];
      if (pattern === null || text === null) return null;
      if (!compiled.has(pattern)) {
        if (compiled.size >= 100) compiled.clear();
        compiled.set(pattern, compile(textOf(pattern)));
      }
      return compiled.get(pattern)!.test(textOf(text));
    },
  };
}
