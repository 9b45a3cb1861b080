import { parseEnv } from 'node:util';
import { MIB } from '../../base/limits';
import { readText } from './input';

/** The variables of a `.env` file. One without a value, as in a template, is left out. */
export async function readDotenv(file: string, signal: AbortSignal): Promise<Record<string, string>> {
  const text = (await readText(file, MIB, signal)).replace(/\r\n?/g, '\n');
  // Node 20 takes an indented comment, or a line of spaces, for the start of the next name.
  const parsed = Object.entries(parseEnv(`${text}\n`) as Record<string, string>).flatMap(([key, value]) => {
    const name = /(?:^|\n)\s*(?:export\s+)?([^\s#]+)\s*$/.exec(key)?.[1];
    return name && value ? [[name, value] as const] : [];
  });
  return Object.fromEntries(parsed);
}
