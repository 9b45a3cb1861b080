import path from 'node:path';
import stringWidth from 'string-width';
import type { Finding } from '../../authoring/findings';
import { LINE_BREAK } from '../../authoring/lines';
import { LIMITS } from '../../base/limits';
import { decodeSource } from '../../base/text';
import { counted } from '../../base/words';
import { FileSnapshot } from '../../store/file-snapshot';
import type { Colors } from './output';
import { oneLine, plain } from './text';

/** How much of a long line is shown before the mark, within it and after it. */
const MOST_SHOWN = 80;
const NOUNS = { error: 'error', warning: 'warning', info: 'note' };

function shown(code: string): string {
  return plain(code).replaceAll('\t', '  ');
}

function frameOf(
  { line, column, endColumn }: Finding,
  lines: string[],
  paint: (text: string) => string,
  { dim }: Colors,
): string[] {
  const code = lines[line - 1];
  if (code === undefined || endColumn <= column) return [];
  const [start, end] = [column - 1, Math.min(endColumn - 1, column - 1 + MOST_SHOWN)];
  const before = (start > MOST_SHOWN ? '…' : '') + shown(code.slice(Math.max(0, start - MOST_SHOWN), start));
  const marked = shown(code.slice(start, end));
  const after = shown(code.slice(end, end + MOST_SHOWN)) + (code.length > end + MOST_SHOWN ? '…' : '');
  const margin = (label: string) => dim(`  ${label.padStart(String(line).length)} |`);
  return [
    `${margin(String(line))} ${before}${marked}${after}`,
    `${margin('')} ${' '.repeat(stringWidth(before))}${paint('^'.repeat(Math.max(1, stringWidth(marked))))}`,
  ];
}

function tallyOf(findings: Finding[]): string {
  const counts = Object.entries(NOUNS).flatMap(([severity, noun]) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length > 0 ? counted(length, noun) : [];
  });
  return counts.length > 0 ? `${counts.join(', ')}.` : 'No findings.';
}

/** Findings for people: each with its line of code and a mark under the fault. */
export function findingsReport(findings: Finding[], root: string, colors: Colors): string {
  const paints = { error: colors.red, warning: colors.yellow, info: colors.cyan };
  let source = { file: '', lines: [] as string[] };
  const blocks = findings.map((finding) => {
    const { file, line, column, severity, code, message } = finding;
    if (source.file !== file) {
      const { bytes } = new FileSnapshot(path.resolve(root, file), LIMITS.sourceBytes);
      source = { file, lines: bytes ? decodeSource(bytes).split(LINE_BREAK) : [] };
    }
    const place = colors.bold(`${oneLine(file)}:${line}:${column}`);
    const head = `${place}: ${paints[severity](severity)} ${colors.dim(`[${code}]`)} ${oneLine(message)}`;
    return [head, ...frameOf(finding, source.lines, paints[severity], colors)].join('\n');
  });
  return [...blocks, tallyOf(findings)].join('\n\n');
}
