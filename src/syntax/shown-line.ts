/** The line that an editor shows for one of the parser's, which also ends lines at U+2028 and U+2029. */
export function shownLine(text: string, parsedLine: number): number {
  const breaks = /\r\n?|\n|([\u2028\u2029])/g;
  let line = parsedLine;
  for (let passed = 1; passed < parsedLine; passed++) if (breaks.exec(text)?.[1]) line--;
  return line;
}
