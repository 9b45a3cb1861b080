import { decodeText, isEncoding, type Decoded } from '../base/text';
import { DataFault, lineAt, quoted } from './table';

/** UTF-8 with a few stray bytes is an error to show: any other encoding would garble all the rest. */
function isMostlyUtf8(bytes: Buffer): boolean {
  const beyondAscii = bytes.toString('utf8', 0, 1 << 20).match(/\P{ASCII}/gu) ?? [];
  return beyondAscii.filter((character) => character === '\uFFFD').length * 3 < beyondAscii.length;
}

/** The text of a data file or a notebook. Throws where any of it would be lost. */
export function wholeText(bytes: Buffer, encoding?: string): Decoded {
  if (encoding !== undefined && !isEncoding(encoding)) {
    const hint = 'Use a name such as utf-8, utf-16le, windows-1252, gbk or shift_jis.';
    throw new DataFault(`${quoted(encoding)} is no known encoding.`, hint);
  }
  const found = decodeText(bytes, { encoding, guess: true });
  const decoded = found.isGuess && isMostlyUtf8(bytes) ? decodeText(bytes, { encoding: 'UTF-8' }) : found;
  const { text, binary, damagedAt } = decoded;
  // A stray NUL is all that the detector has against some text files.
  // eslint-disable-next-line no-control-regex
  if (binary && (binary !== 'application/octet-stream' || /[\x01-\x08]/.test(text.slice(0, 4096)))) {
    const kind = /zip|excel|sheet|ole/.test(binary) ? 'a workbook or an archive' : 'a binary file';
    throw new DataFault(`this is ${kind} (${binary}), not text.`, 'Save its table as CSV or JSON.');
  }
  if (damagedAt === undefined) return decoded;
  const near = quoted(text.slice(Math.max(0, damagedAt - 10), damagedAt + 10));
  throw new DataFault(
    `the text near ${near} is not valid ${decoded.encoding}.`,
    'Correct it there, name the encoding with --encoding, or save the file as UTF-8 ("CSV UTF-8" in a spreadsheet).',
    lineAt(text, damagedAt),
  );
}
