import { isUtf8 } from 'node:buffer';
import type Iconv from 'iconv-lite';
import type * as Jschardet from 'jschardet';

/* eslint-disable @typescript-eslint/no-require-imports -- both are large, and UTF-8 needs neither */
const iconv = (): typeof Iconv => require('iconv-lite') as typeof Iconv;
const jschardet = (): typeof Jschardet => require('jschardet') as typeof Jschardet;
/* eslint-enable @typescript-eslint/no-require-imports */

const UNICODE = [
  'utf-8',
  'utf-8-sig',
  'utf-16',
  'utf-16-le',
  'utf-16-be',
  'utf-32',
  'utf-32-le',
  'utf-32-be',
];
/** Each further candidate, such as Windows-1250, would win small French or Spanish files. */
const LEGACY = ['gb18030', 'big5hkscs', 'cp932', 'cp949', 'cp1251', 'cp1252'];
/** The detector's names for "as the byte-order mark says". */
const MARKED: Record<string, (bytes: Buffer) => string> = {
  'UTF-8-SIG': () => 'UTF-8',
  'UTF-16': (bytes) => (bytes[0] === 0xff ? 'UTF-16LE' : 'UTF-16BE'),
  'UTF-32': (bytes) => (bytes[0] === 0xff ? 'UTF-32LE' : 'UTF-32BE'),
};

export interface Decoded {
  /** With its byte-order mark, if it has one. */
  text: string;
  encoding: string;
  /** A legacy encoding that nothing but the look of the bytes speaks for. */
  isGuess: boolean;
  /** The offset in `text` of the first bytes that are not valid in the encoding. */
  damagedAt?: number;
  /** The media type of a file that does not look like text. */
  binary?: string;
}

export interface DecodeOptions {
  /** In place of the detected one. A byte-order mark still wins. See `isEncoding`. */
  encoding?: string;
  /** Also considers legacy encodings. Only for a reader that can tell the user of the guess. */
  guess?: boolean;
}

export const isEncoding = (name: string): boolean =>
  iconv().encodingExists(name) && !/^(base64|hex)$/i.test(name);

/** The words beyond ASCII. Rows of numbers would drown them, and make any file Big5. UTF-16 is all words. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.subarray(0, 4096).includes(0)) return bytes;
  const words: string[] = [];
  for (const [word] of bytes
    .toString('latin1')
    .matchAll(/[A-Za-z]{0,20}(?:[\x80-\xff]\d?[@-~]{0,20}){1,5000}/g))
    if (words.push(word) === 5000) break;
  // Without any plain word, a lone £ or é looks Cyrillic.
  return Buffer.from(`${words.join(' ')} id word\n`, 'latin1');
}

function detect(bytes: Buffer, { encoding, guess }: DecodeOptions): Omit<Decoded, 'text'> {
  const found = jschardet().chardet.detect(sampleOf(bytes), {
    includeEncodings: guess ? [...UNICODE, ...LEGACY] : UNICODE,
    noMatchEncoding: 'utf-8',
  });
  const given = MARKED[found.encoding ?? '']?.(bytes) ?? encoding;
  if (given) return { encoding: given, isGuess: false };
  if (found.encoding === 'ascii') return { encoding: 'UTF-8', isGuess: false };
  if (!found.encoding) return { encoding: 'UTF-8', isGuess: false, binary: found.mimeType ?? undefined };
  const isGuess = !/^utf/i.test(found.encoding);
  return {
    encoding: isGuess ? found.encoding : found.encoding.toUpperCase().replace(/-(?=.E)/, ''),
    isGuess,
  };
}

/** The one place where the bytes of a user's file become text. */
export function decodeText(bytes: Buffer, options: DecodeOptions = {}): Decoded {
  if (!options.encoding && isUtf8(bytes) && !bytes.includes(0))
    return { text: bytes.toString(), encoding: 'UTF-8', isGuess: false };
  const found = detect(bytes, options);
  const text = iconv().decode(bytes, found.encoding, { stripBOM: false });
  const at = text.indexOf('\uFFFD');
  const isDamaged = at >= 0 && !encodeText(text, found.encoding).equals(bytes);
  return { ...found, text, ...(isDamaged && { damagedAt: at }) };
}

export function encodeText(text: string, encoding: string): Buffer {
  return encoding === 'UTF-8' ? Buffer.from(text) : iconv().encode(text, encoding, { addBOM: false });
}

export const withoutMark = (text: string): string => text.replace(/^\uFEFF/, '');

/** The text of a source file as an editor shows it: Unicode, without a byte-order mark. */
export const decodeSource = (bytes: Buffer): string => withoutMark(decodeText(bytes).text);
