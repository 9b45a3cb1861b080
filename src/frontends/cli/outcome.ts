import path from 'node:path';
import type { ErrorInfo } from '../../base/errors';
import type { Denial, Outcome } from '../../model/outcome';
import { isInside } from '../../base/paths';
import { EXIT, type ExitCode } from './invocation';
import type { Colors, Output } from './output';
import { oneLine, plain, toJson } from './text';

const SHOWN_DENIALS = 10;

/** As short as it can be while a terminal can still open it. */
export function displayPath(file: string): string {
  return oneLine(isInside(file, process.cwd()) ? path.relative(process.cwd(), file) : file);
}

export function errorLines(
  { code, scriptCode, message, problems = [], location }: ErrorInfo,
  colors: Colors,
): string[] {
  const label = scriptCode ? `${code} (${oneLine(scriptCode)})` : code;
  const notInMessage = problems.filter(
    (problem) => !message.includes(problem.message) || !message.includes(problem.path),
  );
  return [
    `${colors.bold(colors.red(label))}: ${plain(message)}`,
    ...notInMessage.map(
      (problem) => `  - ${oneLine(problem.path ? `${problem.path}: ` : '')} ${oneLine(problem.message)}`,
    ),
    ...(location ? [`  at ${displayPath(location.file)}:${location.line}:${location.column}`] : []),
  ];
}

function denialLines(denied: Denial[], colors: Colors): string[] {
  const lines = denied
    .slice(0, SHOWN_DENIALS)
    .map(({ permission, target }) => `${colors.yellow('denied:')} ${permission} ${oneLine(target)}`);
  return denied.length > lines.length ? [...lines, `and ${denied.length - lines.length} more`] : lines;
}

function showValue(value: unknown): string {
  return typeof value === 'string' ? plain(value) : toJson(value, 2);
}

/** For people, the value goes to standard output and the rest to standard error. */
export function printOutcome<T>(
  output: Output,
  outcome: Outcome<T>,
  show: (value: T, colors: Colors) => string = showValue,
): ExitCode {
  output.result(outcome, (colors) => {
    if (outcome.ok) return show(outcome.value, colors);
    return outcome.value === undefined ? undefined : showValue(outcome.value);
  });
  if (!output.json) {
    const { colors } = output;
    const lines = denialLines(outcome.denied ?? [], colors);
    if (!outcome.ok) {
      lines.unshift(...errorLines(outcome.error, colors));
      lines.push(`${colors.cyan('hint:')} ${plain(outcome.error.hint)}`);
    }
    if (lines.length > 0) output.note(lines.join('\n'));
  }
  return outcome.ok ? EXIT.ok : EXIT.failed;
}
