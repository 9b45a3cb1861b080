import { headerFrom, type ImportChoices } from '../import/choices';

/** How a cell stood in its file, with its line ends. Plain JSON: keep it with the cell and hand it back. */
export interface CellLayout {
  kind: NotebookCell['kind'];
  /** The `-- %%` line, or nothing where the cell began without one. */
  marker: string;
  body: string;
  /** The blank lines after the body. */
  gap: string;
}

export interface NotebookLayout {
  /** A byte-order mark and blank lines before the first cell. */
  lead: string;
  /** What ends a new line. */
  eol: string;
  endsOpen: boolean;
  /** Set by `decodeNotebook`. */
  encoding?: string;
}

export interface NotebookCell {
  kind: 'sql' | 'markdown';
  /** Lines are joined by `\n`, and Markdown comes without its `--`. */
  text: string;
  /** The file's line on which the text begins, from 1. */
  line: number;
  layout: CellLayout;
}

export interface Notebook {
  cells: NotebookCell[];
  layout: NotebookLayout;
}

/** A cell to be saved. A new one has no layout. */
export type EditedCell = Pick<NotebookCell, 'kind' | 'text'> & { layout?: CellLayout };

export interface EditedNotebook {
  cells: readonly EditedCell[];
  layout?: NotebookLayout;
}

export interface ImportLine extends ImportChoices {
  path: string;
  table?: string;
}

export interface Directives {
  database?: string;
  imports: ImportLine[];
}

type Kind = NotebookCell['kind'];

const MARKER = /^--[ \t]*%%/;
const MARKDOWN_TAG = / ?\[(?:markdown|md)\]/i;
const LINE_END = /\r\n|\r|\n/;

const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
const isBlank = (line: string): boolean => /^[ \t\r\n]*$/.test(line);
const isStatement = (line: string): boolean => !isBlank(line) && !/^[ \t]*--/.test(line);

// A cell's own line that looks like a marker is stored with one more backslash before its `%%`.
function shown(kind: Kind, stored: string): string {
  const line = stored.replace(LINE_END, '').replace(/^(--[ \t]*)\\(\\*%%)/, '$1$2');
  return kind === 'markdown' ? line.replace(/^[ \t]*-- ?/, '') : line;
}

function stored(kind: Kind, line: string): string {
  const comment = line ? `-- ${line}` : '--';
  return (kind === 'markdown' ? comment : line).replace(/^(--[ \t]*)(\\*%%)/, '$1\\$2');
}

const textOf = (kind: Kind, body: string[]): string => body.map((line) => shown(kind, line)).join('\n');

export function parseNotebook(text: string): Notebook {
  let lead = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const parts: { kind: Kind; marker: string; line: number; lines: string[] }[] = [];
  linesOf(text.slice(lead.length)).forEach((line, index) => {
    const part = parts.at(-1);
    if (MARKER.test(line)) {
      const kind = MARKDOWN_TAG.test(line) ? 'markdown' : 'sql';
      parts.push({ kind, marker: line, line: index + 2, lines: [] });
    } else if (!part && isBlank(line)) {
      lead += line;
    } else if (!part || (part.kind === 'markdown' && isStatement(line))) {
      // sqlite3 would run this line, so it is SQL here too.
      parts.push({ kind: 'sql', marker: '', line: index + 1, lines: [line] });
    } else {
      part.lines.push(line);
    }
  });
  const cells = parts.map(({ kind, marker, line, lines }): NotebookCell => {
    const body = lines.slice(0, lines.findLastIndex((each) => !isBlank(each)) + 1);
    const gap = lines.slice(body.length).join('');
    return { kind, text: textOf(kind, body), line, layout: { kind, marker, body: body.join(''), gap } };
  });
  const endsOpen = /[^\r\n]/.test(text.replace(/^\uFEFF/, '').slice(-1));
  return { cells, layout: { lead, eol: LINE_END.exec(text)?.[0] ?? '\n', endsOpen } };
}

/** The cell's lines. Those that the edit left alone keep their bytes. */
function bodyOf({ kind, text, layout }: EditedCell, eol: string): string[] {
  const old = layout?.kind === kind ? linesOf(layout.body) : [];
  const lines = text.split(LINE_END);
  if (lines.join('\n') === textOf(kind, old)) return old;
  if (text === '') return [];

  const same = (index: number): boolean => {
    const line = old.at(index);
    return line !== undefined && shown(kind, line) === lines.at(index);
  };
  let head = 0;
  while (same(head)) head++;
  let tail = 0;
  while (head + tail < Math.min(old.length, lines.length) && same(-1 - tail)) tail++;
  const between = new Map(old.slice(head, old.length - tail).map((line) => [shown(kind, line), line]));
  return [
    ...old.slice(0, head),
    ...lines.slice(head, lines.length - tail).map((line) => between.get(line) ?? stored(kind, line) + eol),
    ...old.slice(old.length - tail),
  ];
}

function markerOf({ kind, layout }: EditedCell, previous: EditedCell | undefined, first: string): string {
  if (layout?.marker && layout.kind === kind) return layout.marker;
  const standsAlone = previous
    ? previous.kind === 'markdown' && layout !== undefined && isStatement(first)
    : !isBlank(first);
  if (kind === 'sql' && !layout?.marker && standsAlone) return '';
  const plain = (layout?.marker || '-- %%').replace(new RegExp(MARKDOWN_TAG, 'gi'), '');
  return kind === 'markdown' ? plain.replace(MARKER, '$& [markdown]') : plain;
}

export function serializeNotebook({ cells, layout }: EditedNotebook): string {
  const { lead = '', eol = '\n', endsOpen = false } = layout ?? {};
  const mark = lead.startsWith('\uFEFF') ? '\uFEFF' : '';
  const lines = [
    ...linesOf(lead.slice(mark.length)),
    ...cells.flatMap((cell, index) => {
      const body = bodyOf(cell, eol);
      const marker = markerOf(cell, cells[index - 1], body[0] ?? '');
      return [...linesOf(marker), ...body, ...linesOf(cell.layout?.gap ?? '')];
    }),
  ];
  const ended = lines.map((line) => (LINE_END.test(line) ? line : line + eol));
  // A lone CR and an empty line's LF would read as one line end.
  const text = ended
    .map((line, i) => (line === '\n' && ended[i - 1]?.endsWith('\r') ? '\r\n' : line))
    .join('');
  return mark + (endsOpen ? text.replace(/(?:\r\n|\r|\n)$/, '') : text);
}

const unquoted = (text: string): string => /^(["'`])(.*)\1$/.exec(text)?.[2] ?? text;

/** A path in quotes, which may hold anything, or one of the command line's options for an import. */
const PATH_OR_OPTION =
  /^(["'`]).*?\1(?=\s|$)|\s+--(encoding|header|decimal|text|dates)(?:=|\s+|$)("(?:[^"]|"")*"|'[^']*'|`[^`]*`|\S*)/g;

/** Wrong values are kept, for the import to refuse when it runs. */
function importLineOf(line: string): ImportLine {
  const choices: ImportChoices = {};
  const rest = line.replace(PATH_OR_OPTION, (match, _quote, name?: string, typed: string = '') => {
    if (!name) return match;
    const value = typed.startsWith('"') ? unquoted(typed).replaceAll('""', '"') : unquoted(typed);
    if (name === 'text') (choices.text ??= []).push(value);
    else Object.assign(choices, { [name]: name === 'header' ? headerFrom(value) : value });
    return '';
  });
  const [, path, table] = /^(.*\S)\s+as\s+("[^"]+"|'[^']+'|`[^`]+`|[^\s./\\"'`]+)$/i.exec(rest) ?? [];
  return {
    ...(path && table ? { path: unquoted(path), table: unquoted(table) } : { path: unquoted(rest) }),
    ...choices,
  };
}

/** The end of an `import` line that makes these choices. */
export function optionsText({ encoding, header, decimal, text = [], dates }: ImportChoices): string {
  const given = Object.entries({ encoding, header, decimal, dates }).filter(
    ([, value]) => value !== undefined,
  );
  const columns = text.map((name) => ['text', /^\w+$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`]);
  return [...given, ...columns].map(([name, value]) => ` --${name} ${value}`).join('');
}

/** The `database` and `import` lines among the comments that open an SQL cell. The first `database` counts. */
export function directivesOf(cells: readonly Pick<NotebookCell, 'kind' | 'text'>[]): Directives {
  const directives: Directives = { imports: [] };
  for (const cell of cells.filter(({ kind }) => kind === 'sql')) {
    for (const line of cell.text.split(LINE_END)) {
      if (isStatement(line)) break;
      const [, name, value] = /^--\s*(database|import)\s*:\s*(\S.*)$/i.exec(line.trim()) ?? [];
      if (!name || !value) continue;
      if (name.toLowerCase() === 'database') directives.database ??= unquoted(value);
      else directives.imports.push(importLineOf(value));
    }
  }
  return directives;
}
