import type { CaseResult } from './run';

// XML has no way to write these, not even as a character reference.
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escaped(text: string, special = /[&<>"\t\n\r]/g): string {
  return text.replace(NOT_XML, '\ufffd').replace(special, (character) => `&#${character.charCodeAt(0)};`);
}

function totals(results: readonly CaseResult[]): string {
  const seconds = results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
  return `tests="${results.length}" failures="${results.filter(({ ok }) => !ok).length}" time="${seconds}"`;
}

function testCase({ file, name, line, durationMs, ok, message, diff }: CaseResult): string {
  const place = `classname="${escaped(file)}" file="${escaped(file)}" line="${line}"`;
  const start = `    <testcase name="${escaped(name)}" ${place} time="${durationMs / 1000}"`;
  if (ok) return `${start}/>`;
  const body = diff ? `${message}\n\nExpected:\n${diff.expected}\n\nActual:\n${diff.actual}` : message;
  const failure = `<failure message="${escaped(message.split('\n')[0]!)}">${escaped(body, /[&<>]/g)}</failure>`;
  return `${start}>\n      ${failure}\n    </testcase>`;
}

/** A JUnit report with one suite for each case file. */
export function junitReport(results: readonly CaseResult[]): string {
  const suites = [...new Set(results.map(({ file }) => file))].flatMap((file) => {
    const own = results.filter((result) => result.file === file);
    return [`  <testsuite name="${escaped(file)}" ${totals(own)}>`, ...own.map(testCase), '  </testsuite>'];
  });
  const head = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites name="toolcrib" ${totals(results)}>`];
  return [...head, ...suites, '</testsuites>', ''].join('\n');
}
