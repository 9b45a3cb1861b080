import { isUtf8 } from 'node:buffer';
import { legacyScriptOf } from './legacy-encoding';
import { DataFault, lineAt, quoted } from './table';

export interface Decoded {
  /** With its byte-order mark, if it has one. */
  text: string;
  encoding: string;
}

const SAVE_AS_UTF8 = 'Save the file as UTF-8 ("CSV UTF-8" in a spreadsheet).';

/** By the first bytes, in hexadecimal. */
const MARKS = {
  fffe0000: 'UTF-32LE',
  '0000feff': 'UTF-32BE',
  efbbbf: 'UTF-8',
  fffe: 'UTF-16LE',
  feff: 'UTF-16BE',
};
const OTHER_FILES = {
  '504b0304': 'a workbook or a zip archive',
  d0cf11e0: 'an Excel workbook',
  '1f8b': 'a gzip archive',
  '53514c69746520666f726d6174203300': 'an SQLite database',
  '255044462d': 'a PDF',
};

function byFirstBytes(table: Record<string, string>, bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 16);
  return Object.entries(table).find(([prefix]) => start.startsWith(prefix))?.[1];
}

/** Without a mark, the zero halves of separators and line ends tell. */
function unmarkedUtf16(bytes: Buffer): string | undefined {
  const sample = bytes.subarray(0, 4096);
  const zeros = (parity: number): number => sample.filter((byte, i) => byte === 0 && i % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (
    Math.abs(odd - even) * 20 <= sample.length ||
    sample.includes('\n') !== /\n\0|\0\n/.test(sample.toString('latin1'))
  )
    return undefined;
  return odd > even ? 'UTF-16LE' : 'UTF-16BE';
}

function isBinary(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, 4096);
  return sample.includes(0) && sample.some((byte) => byte > 0 && byte < 9);
}

async function decodeAs(bytes: Buffer, encoding: string): Promise<Decoded> {
  if (/^utf-?8$/i.test(encoding)) return { text: bytes.toString(), encoding: 'UTF-8' };
  // Node's own decoder loses characters of Windows-1252.
  const { default: iconv } = await import('iconv-lite');
  if (!iconv.encodingExists(encoding)) {
    const hint = 'Use a name such as utf-8, utf-16le, windows-1252, gbk or shift_jis.';
    throw new DataFault(`${quoted(encoding)} is no known encoding.`, hint);
  }
  // GB18030 is GBK with the rest of Unicode added.
  return {
    text: iconv.decode(bytes, encoding === 'GBK' ? 'gb18030' : encoding, { stripBOM: false }),
    encoding,
  };
}

const damageIn = ({ text }: Decoded): number => text.indexOf('\uFFFD');

function whole(decoded: Decoded): Decoded {
  const at = damageIn(decoded);
  if (at === -1) return decoded;
  const near = quoted(decoded.text.slice(Math.max(0, at - 10), at + 10));
  const message = `the text near ${near} is not valid ${decoded.encoding}.`;
  throw new DataFault(message, `Correct it there. ${SAVE_AS_UTF8}`, lineAt(decoded.text, at));
}

/** UTF-8 with a few stray bytes must not be taken for another encoding, which would garble all the rest. */
function isMostlyUtf8(bytes: Buffer): boolean {
  let balance = 0;
  let seen = 0;
  for (const [character] of bytes.toString().matchAll(/[^\0-\x7f]/g)) {
    balance += character === '\uFFFD' ? -1 : 1;
    if (++seen === 10_000) break;
  }
  return balance > 0;
}

async function decodeLegacy(bytes: Buffer): Promise<Decoded> {
  const script = legacyScriptOf(bytes);
  const chinese = script === 'chinese' ? await decodeAs(bytes, 'GBK') : undefined;
  if (chinese && damageIn(chinese) === -1) return chinese;
  if (isMostlyUtf8(bytes)) return whole(await decodeAs(bytes, 'UTF-8'));
  const western = script === 'western' ? await decodeAs(bytes, 'Windows-1252') : undefined;
  if (western && damageIn(western) === -1) return western;
  const text = bytes.toString('latin1');
  const line = lineAt(text, text.search(/[\x80-\xff]/));
  throw new DataFault('the encoding is none of UTF-8, UTF-16, Windows-1252 and GBK.', SAVE_AS_UTF8, line);
}

/** A file's text, in the encoding that its mark names, else the given one, else the one that it looks like. */
export async function decodeText(bytes: Buffer, encoding?: string): Promise<Decoded> {
  const other = byFirstBytes(OTHER_FILES, bytes);
  if (other)
    throw new DataFault(`this is ${other}, not text.`, 'Unpack it, or save its table as CSV or JSON.');
  const known = byFirstBytes(MARKS, bytes) ?? encoding ?? unmarkedUtf16(bytes);
  if (known === undefined && isBinary(bytes)) {
    throw new DataFault('this is not a text file.', 'Save its table as CSV or JSON.');
  }
  if (known === undefined) return isUtf8(bytes) ? decodeAs(bytes, 'UTF-8') : decodeLegacy(bytes);
  const decoded = await decodeAs(bytes, known);
  const isSound = decoded.encoding === 'UTF-8' ? isUtf8(bytes) : /^utf/i.test(known);
  return isSound ? decoded : whole(decoded);
}
