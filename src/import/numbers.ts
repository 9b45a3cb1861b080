/** The character between a number's whole part and its fraction. */
export type DecimalMark = '.' | ',';

const PLAIN = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
/** How a spreadsheet's accounting format shows zero. */
const ACCOUNTING_ZERO = /^\s*(?:[$€£¥￥₹]\s*[-–]|[-–]\s*[$€£¥￥₹])\s*$/;
const CURRENCY = /^([-+(]?)([$€£¥￥₹])\s*|\s?([$€£¥￥₹])(\)?)$/;

function spelling(mark: string, group: string): RegExp {
  const grouped = `[1-9]\\d{0,2}(?:[${group}'’ \u00a0\u202f\u2009]\\d{3})+|[1-9]\\d?(?:[${group}]\\d\\d)+[${group}]\\d{3}`;
  return new RegExp(
    `^([-+−]?)(0|[1-9]\\d*|${grouped}|(?=[${mark}]\\d))(?:[${mark}](\\d+))?([eE][-+]?\\d+)?$`,
  );
}

const SPELLINGS = { '.': spelling('.', ','), ',': spelling(',', '.') };

export function currencyOf(text: string): string | undefined {
  const match = CURRENCY.exec(text);
  return match?.[2] ?? match?.[3];
}

/** The number as JavaScript spells it, if the text is a number with this decimal mark. */
export function plainNumber(text: string, mark: DecimalMark): string | undefined {
  if (PLAIN.test(text) && (mark === '.' || !text.includes('.'))) return text;
  if (text.length > 60) return undefined;
  if (ACCOUNTING_ZERO.test(text)) return '0';
  const bare = text
    .trim()
    .replace(/[０-９．，＋－]/g, (wide) => wide.normalize('NFKC'))
    .replace(CURRENCY, '$1$4')
    .replace(/^\((.+)\)$|^(.+)-$/, '-$1$2');
  const match = SPELLINGS[mark].exec(bare);
  if (!match) return undefined;
  const [, sign, whole = '', fraction, exponent = ''] = match;
  const digits = whole.replace(/\D/g, '');
  const isPhone = sign === '+' && digits.length > 7 && fraction === undefined;
  const isAddress = /^\d+(?:\.\d+){3}$/.test(bare);
  if (isPhone || isAddress) return undefined;
  return `${sign && sign !== '+' ? '-' : ''}${digits || '0'}${fraction ? `.${fraction}` : ''}${exponent}`;
}

export const isNumeric = (text: string): boolean =>
  (plainNumber(text, '.') ?? plainNumber(text, ',')) !== undefined;

export const isWhole = (plain: string): boolean => !/[.eE]/.test(plain);

/** The value that SQLite would hold, unless it can't hold this one: an integer past 64 bits, or an overflow. */
export function storedNumber(plain: string): number | bigint | undefined {
  const value = Number(plain) || 0;
  // SQL, and so an export, spells infinity 9e999.
  if (!Number.isFinite(value)) return /^-?9e999$/.test(plain) ? value : undefined;
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER || !isWhole(plain)) return value;
  const exact = BigInt(plain);
  return BigInt.asIntN(64, exact) === exact ? exact : undefined;
}

/** A number's significant digits. */
export const digitsOf = (plain: string): string => plain.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

/** Whether a fraction has more digits than a REAL, which would round them away. */
export function isTooPrecise(plain: string): boolean {
  if (plain.length < 17 || isWhole(plain)) return false;
  const digits = digitsOf(plain);
  return digits.length > 15 && digitsOf(Number(plain).toPrecision(Math.min(digits.length, 100))) !== digits;
}
