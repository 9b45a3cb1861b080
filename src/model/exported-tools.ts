import { stemOf } from './script';

/** The export that holds a file's permissions, environment and dependencies. */
export const SETTINGS_EXPORT = 'toolcrib';

/** The `export` of a script that stands for its whole file, while a guest is asked what that holds. */
export const ALL_EXPORTS = '*';

/** How far below an export a tool is looked for. */
export const MAX_EXPORT_DEPTH = 4;

/** The keys that lead from a file's exports to a tool. A number is a place in an array. */
export type ExportPath = readonly (string | number)[];

/** Keys that say nothing of the tool that they hold. */
const UNTELLING = new Set<unknown>(['default', 'tool']);

/** The name of a tool that has none of its own: its key's or export's, else its file's. */
export function nameAt(file: string, path: ExportPath): string {
  const [last, above] = [path.at(-1), path.slice(0, -1)];
  if (last === undefined) return stemOf(file);
  if (typeof last === 'number') return `${nameAt(file, above)}_${last}`;
  return UNTELLING.has(last) ? nameAt(file, above) : last;
}

/** Of the paths to one tool, the one that names it best comes first. */
export function byFitness(a: ExportPath, b: ExportPath): number {
  const rankOf = (path: ExportPath) =>
    path.some((key) => typeof key === 'number') ? 2 : Number(path.every((key) => UNTELLING.has(key)));
  return rankOf(a) - rankOf(b) || a.length - b.length;
}

/** A framework may respell a name, as OpenAI Agents turns `get-time` into `get_time`. */
export const looseSpelling = (path: string): string => path.replace(/[^a-z\d]/gi, '_');
