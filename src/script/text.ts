function utf16OrderOf(bytes: Buffer): 'little' | 'big' | undefined {
  const [first, second] = bytes;
  // Without a mark, the zero half of a leading ASCII character tells.
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'little';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'big';
  return undefined;
}

/** The text of a source file as an editor shows it: UTF-8 or UTF-16, without a byte-order mark. */
export function decodeSource(bytes: Buffer): string {
  const order = utf16OrderOf(bytes);
  const units = order && Buffer.from(bytes.subarray(0, bytes.length & ~1));
  const text = units ? (order === 'big' ? units.swap16() : units).toString('utf16le') : bytes.toString();
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

/** The line that an editor shows for one of the parser's, which also ends lines at U+2028 and U+2029. */
export function shownLine(text: string, parsedLine: number): number {
  const breaks = /\r\n?|\n|([\u2028\u2029])/g;
  let line = parsedLine;
  for (let passed = 1; passed < parsedLine; passed++) if (breaks.exec(text)?.[1]) line--;
  return line;
}
