import type { File } from '@babel/types';
import { contains, SEVERITY_OF, type Finding, type RuleCode, type Span } from '../authoring/findings';
import { Lines } from '../authoring/lines';
import type { Fault, Outline, Rule, WorkspaceInfo } from '../authoring/rule-context';
import { Writer } from '../authoring/writer';
import { shownPath } from '../catalog/names';
import type { Reading } from '../formats/read';
import { repair, spanOfSyntaxError } from './repair';
import { checkClients } from './rules/clients';
import { checkComputed } from './rules/computed';
import { checkDependencies } from './rules/dependencies';
import { checkEidosGlobal } from './rules/eidos-global';
import { checkLock } from './rules/lock';
import { checkHints } from './rules/hints';
import { checkManual, checkName } from './rules/neighbours';
import { checkParameters } from './rules/parameters';
import { checkSchemas } from './rules/schemas';

/** The rules for every format. */
const RULES: readonly Rule[] = [
  checkSchemas,
  checkClients,
  checkParameters,
  checkDependencies,
  checkLock,
  checkEidosGlobal,
  checkHints,
  checkManual,
  checkName,
  checkComputed,
];

/** These hold whatever a blanked line said. The others may only be missing what stood there. */
const HOLD_WHEN_REPAIRED: ReadonlySet<RuleCode> = new Set([
  'invalid-schema',
  'invalid-dependency',
  'builtin-dependency',
  'require-esm',
  'unknown-api',
  'manual-not-found',
  'udf-async',
  'udf-name',
  'udf-not-deterministic',
] as const);

/** docs/checking.md states it. */
export const MAX_FINDINGS_PER_FILE = 500;

class EnoughFindings extends Error {}

function runRules(text: string, outline: Outline, workspace: WorkspaceInfo): Fault[] {
  const { script, unsupported } = outline;
  if (unsupported) return [unsupported];
  const faults: Fault[] = [];
  const { index } = outline.evaluator;
  const write = new Writer(text, index);
  for (const rule of [
    ...outline.rules,
    ...(outline.foreign ? [checkClients, checkLock, checkHints] : RULES),
  ]) {
    const before = faults.length;
    const report = (fault: Fault) => {
      if (faults.push(fault) - before >= MAX_FINDINGS_PER_FILE) throw new EnoughFindings();
    };
    try {
      rule({ text, script, outline, index, workspace, write, report });
    } catch (thrown) {
      // Constants can nest deeper than the stack. What the rule found until then stands.
      if (!(thrown instanceof EnoughFindings || thrown instanceof RangeError)) throw thrown;
    }
  }
  return faults;
}

function faultsOf(reading: Reading, workspace: WorkspaceInfo): { faults: Fault[]; tree?: File } {
  const { text, error, outlines, scripts, tree } = reading;
  if (!error || scripts.length === 0)
    return { faults: outlines.flatMap((outline) => runRules(text, outline, workspace)), tree };
  const at = spanOfSyntaxError(text, error.location);
  const syntax: Fault = { code: 'syntax', at, message: error.message };
  const repaired = repair(reading);
  if (!repaired) return { faults: [syntax] };
  const { blanked } = repaired;
  const isClear = ({ start, end }: Span) => blanked.every((span) => end < span.start || start > span.end);
  const others = repaired.outlines.flatMap((outline) => {
    const { entry } = outline;
    const isInBody = !!entry && blanked.every((span) => contains(entry.body, span));
    return runRules(repaired.text, outline, workspace)
      .filter(({ code }) => HOLD_WHEN_REPAIRED.has(code) || (isInBody && code !== 'unused-dependency'))
      .map((fault) => ({ ...fault, fixes: fault.fixes?.filter((fix) => fix?.edits.every(isClear)) }));
  });
  return { faults: [syntax, ...others], tree: repaired.tree };
}

/** Such as "12 unknown-param", for each code that a comment silences on a line. */
function silencedIn(tree: File | undefined, lines: Lines): Set<string> {
  const comments = (tree?.comments ?? []).flatMap(({ value, end }) => {
    const codes = /^\s*toolcrib-ignore\s(.*)/.exec(value)?.[1];
    return codes ? [{ line: lines.lineOf(end!), codes: codes.split(/[\s,]+/) }] : [];
  });
  const taken = new Set(comments.map(({ line }) => line));
  return new Set(
    comments.flatMap(({ line, codes }) => {
      let next = line + 1;
      while (taken.has(next)) next++;
      return [line + 1, next].flatMap((target) => codes.map((code) => `${target} ${code}`));
    }),
  );
}

/** A name without its annotation, and of anything longer than a line only the first. */
function markedSpan(text: string, at: Fault['at']): Span {
  const start = at.start!;
  const end = 'type' in at && at.type === 'Identifier' ? start + at.name.length : at.end!;
  const [firstLine] = text.slice(start, end).split(/[\r\n]/, 1);
  return { start, end: start + firstLine!.trimEnd().length };
}

/** All findings of one file, in order of position. */
export function inspect(reading: Reading, workspace: WorkspaceInfo): Finding[] {
  const { text } = reading;
  const { faults, tree } = faultsOf(reading, workspace);
  if (faults.length === 0) return [];
  const [file, lines] = [shownPath(reading.file, workspace.root), new Lines(text)];
  const silenced = silencedIn(tree, lines);
  const findings = new Map<string, Finding>();
  for (const { code, at, message, severity = SEVERITY_OF[code], related, fixes = [] } of faults) {
    const range = lines.rangeOf(markedSpan(text, at));
    if (code !== 'syntax' && silenced.has(`${range.line} ${code}`)) continue;
    const finding = { file, ...range, severity, code, message, ...(related && { related }) };
    // A constant that is used twice has its fault once.
    findings.set(`${at.start} ${message}`, { ...finding, fixes: fixes.filter((fix) => !!fix) });
  }
  const isError = ({ severity }: Finding) => Number(severity === 'error');
  return [...findings.values()]
    .sort((a, b) => isError(b) - isError(a))
    .slice(0, MAX_FINDINGS_PER_FILE)
    .sort((a, b) => a.line - b.line || a.column - b.column);
}
