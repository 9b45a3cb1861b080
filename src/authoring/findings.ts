export type Severity = 'error' | 'warning' | 'info';

/** Every rule, with its usual severity. docs/rules.md has a section for each. */
export const SEVERITY_OF = {
  syntax: 'error',
  'missing-method': 'error',
  'invalid-meta': 'error',
  'meta-not-exported': 'error',
  'function-not-found': 'error',
  'function-not-exported': 'warning',
  'invalid-schema': 'error',
  'suspect-schema': 'warning',
  'agent-schema': 'warning',
  'agent-limit': 'warning',
  'missing-description': 'info',
  'unknown-param': 'warning',
  'invalid-dependency': 'error',
  'undeclared-dependency': 'warning',
  'unused-dependency': 'info',
  'builtin-dependency': 'info',
  'require-esm': 'warning',
  'stale-lock': 'error',
  'unknown-api': 'warning',
  'contradicted-hint': 'warning',
  'manual-not-found': 'warning',
  'duplicate-name': 'warning',
  'udf-async': 'error',
  'udf-name': 'warning',
  'udf-not-deterministic': 'warning',
  'computed-meta': 'info',
  'unsupported-kind': 'info',
  'not-a-script': 'info',
  'invalid-config': 'error',
} as const satisfies Record<string, Severity>;

export type RuleCode = keyof typeof SEVERITY_OF;

/** Offsets in the text that was checked. */
export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

export interface Fix {
  title: string;
  /** They never overlap. */
  edits: Edit[];
  /** `file` is absolute. */
  creates?: { file: string; text: string };
  /** An editor command that makes the fix, given the file. */
  command?: string;
}

/** From 1, in UTF-16 code units. The end is exclusive. */
export interface Range {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** What the command line and the library give. */
export interface FindingSummary extends Range {
  /** Relative to the workspace, or absolute where it lies outside. */
  file: string;
  severity: Severity;
  code: RuleCode;
  message: string;
}

export interface Finding extends FindingSummary {
  related?: { file: string; line: number; column: number; message: string }[];
  /** The likeliest first. */
  fixes: Fix[];
}

export function summaryOf({ related: _related, fixes: _fixes, ...summary }: Finding): FindingSummary {
  return summary;
}

export function applyEdits(text: string, edits: Edit[]): string {
  const lastFirst = edits.toSorted((a, b) => a.start - b.start).reverse();
  return lastFirst.reduce(
    (result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end),
    text,
  );
}

/** Not Babel's `Node`: the library's public types include this file, and users may lack Babel's. */
interface SyntaxNode {
  start?: number | null;
  end?: number | null;
}

export function spanOf(node: SyntaxNode): Span {
  return { start: node.start!, end: node.end! };
}

export function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

export function contains(outer: SyntaxNode, inner: SyntaxNode): boolean {
  return outer.start! <= inner.start! && inner.end! <= outer.end!;
}
