import type { File } from '@babel/types';
import { shownPath } from '../catalog/names';
import type { Reading } from '../formats/read';
import { fieldOf } from '../syntax/value';
import { SEVERITY_OF, type Finding, type RuleCode, type Span } from '../authoring/findings';
import { Writer } from '../authoring/writer';
import { Lines } from '../authoring/lines';
import { repair, spanOfSyntaxError } from './repair';
import { checkApi } from '../formats/promptx/api-rule';
import { checkComputed } from './rules/computed';
import { checkDependencies } from './rules/dependencies';
import { checkEidos } from '../formats/eidos/rules';
import { checkManual, checkName } from './rules/neighbours';
import { checkParameters } from './rules/parameters';
import { checkPromptx } from '../formats/promptx/rules';
import { checkSchemas } from './rules/schemas';
import { checkUdf } from '../formats/eidos/udf-rules';
import { contains, entryOf, type Fault, type Rule, type WorkspaceInfo } from '../authoring/rule-context';

const RULES: readonly Rule[] = [
  ...[checkPromptx, checkEidos, checkSchemas, checkParameters, checkDependencies],
  ...[checkApi, checkUdf, checkManual, checkName, checkComputed],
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

function runRules({ text, outline, script }: Reading, surroundings: WorkspaceInfo): Fault[] {
  if (!outline) return [];
  if (!script) {
    const message = 'This type is legal in Eidos, but Toolcrib runs only tools, actions and UDFs.';
    return [
      {
        code: 'unsupported-kind',
        at: fieldOf(outline.format === 'eidos' ? outline.meta : outline.tool, 'type').node,
        message,
      },
    ];
  }
  const faults: Fault[] = [];
  const { index } = outline.evaluator;
  const write = new Writer(text, index);
  for (const rule of RULES) {
    const before = faults.length;
    const report = (fault: Fault) => {
      if (faults.push(fault) - before >= MAX_FINDINGS_PER_FILE) throw new EnoughFindings();
    };
    try {
      rule({ text, script, outline, index, surroundings, write, report });
    } catch (thrown) {
      // Constants can nest deeper than the stack. What the rule found until then stands.
      if (!(thrown instanceof EnoughFindings || thrown instanceof RangeError)) throw thrown;
    }
  }
  return faults;
}

function faultsOfUnread(reading: Reading, surroundings: WorkspaceInfo): { faults: Fault[]; tree?: File } {
  const { message, location } = reading.script!.error!;
  const at = spanOfSyntaxError(reading.text, location);
  const syntax: Fault = { code: 'syntax', at, message };
  const repaired = location && repair(reading, at);
  if (!repaired) return { faults: [syntax] };
  const { blanked } = repaired;
  const entry = entryOf(repaired.reading.outline!);
  const isInBody = !!entry && contains(entry.body, blanked);
  const isClear = ({ start, end }: Span) => end < blanked.start || start > blanked.end;
  const others = runRules(repaired.reading, surroundings)
    .filter(({ code }) => HOLD_WHEN_REPAIRED.has(code) || (isInBody && code !== 'unused-dependency'))
    .map((fault) => ({ ...fault, fixes: fault.fixes?.filter((fix) => fix?.edits.every(isClear)) }));
  return { faults: [syntax, ...others], tree: repaired.reading.tree };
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
function spanOf(text: string, at: Fault['at']): Span {
  const start = at.start!;
  const end = 'type' in at && at.type === 'Identifier' ? start + at.name.length : at.end!;
  return {
    start,
    end:
      start +
      text
        .slice(start, end)
        .split(/[\r\n]/, 1)[0]!
        .trimEnd().length,
  };
}

/** All findings of one file, in order of position. */
export function inspect(reading: Reading, surroundings: WorkspaceInfo): Finding[] {
  const { text } = reading;
  const { faults, tree } = reading.script?.unread
    ? faultsOfUnread(reading, surroundings)
    : { faults: runRules(reading, surroundings), tree: reading.tree };
  if (faults.length === 0) return [];
  const [file, lines] = [shownPath(reading.file, surroundings.root), new Lines(text)];
  const silenced = silencedIn(tree, lines);
  const findings = new Map<string, Finding>();
  for (const { code, at, message, severity = SEVERITY_OF[code], related, fixes = [] } of faults) {
    const range = lines.rangeOf(spanOf(text, at));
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
