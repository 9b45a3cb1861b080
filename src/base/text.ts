import { isUtf8 } from 'node:buffer';
import type Iconv from 'iconv-lite';
import type * as Jschardet from 'jschardet';

/* eslint-disable @typescript-eslint/no-require-imports -- both are large, and UTF-8 needs neither */
const iconv = (): typeof Iconv => require('iconv-lite') as typeof Iconv;
const jschardet = (): typeof Jschardet => require('jschardet') as typeof Jschardet;
/* eslint-enable @typescript-eslint/no-require-imports */

const UNICODE = 'utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be'.split(' ');
/** Each further candidate, such as Windows-1250, would win small French or Spanish files. */
const LEGACY = ['gb18030', 'big5hkscs', 'cp932', 'cp949', 'cp1251', 'cp1252'];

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

/** Each run beyond ASCII once, with its neighbours: numbers and repeats would drown them. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.subarray(0, 4096).includes(0)) return bytes;
  const start = Math.max(0, bytes.findIndex((byte) => byte > 127) - 8);
  const runs = bytes
    .toString('latin1', start, start + 200_000)
    .match(/\p{ASCII}{0,8}(?:\P{ASCII}[ -~]{0,4})+\n?/gu);
  const distinct = new Map(runs?.map((run) => [run.replace(/\p{ASCII}/gu, ''), run]));
  return Buffer.from([...distinct.values()].join(''), 'latin1');
}

function detect(bytes: Buffer, { encoding, guess }: DecodeOptions): Omit<Decoded, 'text'> {
  const includeEncodings = guess ? [...UNICODE, ...LEGACY] : UNICODE;
  const all = jschardet().chardet.detectAll(sampleOf(bytes), { includeEncodings, noMatchEncoding: 'utf-8' });
  // A few words score much the same in several encodings, so the two commonest win a near tie.
  const near = all.filter(({ confidence }) => confidence > 0.55 * (all[0]?.confidence ?? 0));
  const found = near.find((one) => /1252|GB/.test(one.encoding ?? '')) ?? all[0];
  const name = found?.encoding ?? '';
  // These two names mean "as the byte-order mark says".
  if (/^UTF-(16|32)$/.test(name))
    return { encoding: name + (bytes[0] === 0xff ? 'LE' : 'BE'), isGuess: false };
  if (encoding && name !== 'UTF-8-SIG') return { encoding, isGuess: false };
  if (!name) return { encoding: 'UTF-8', isGuess: false, binary: found?.mimeType ?? undefined };
  if (!/^(utf|ascii)/i.test(name)) return { encoding: name, isGuess: true };
  return {
    encoding: /16|32/.test(name) ? name.toUpperCase().replace(/-(?=.E)/, '') : 'UTF-8',
    isGuess: false,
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
