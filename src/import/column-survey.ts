import { currencyOf, isTooPrecise, isWhole, plainNumber, storedNumber, type DecimalMark } from './numbers';

/** A cell that a message can quote. */
export interface CellExample {
  text: string;
  line: number;
}

const MISSING = /^(?:#?n\/?a|nan|null|none|nil|\\N|[-–—?.]|--|#(?:DIV\/0|VALUE|REF|NUM)!)$/i;
const SHORT_DECIMAL = /^-?(?:0|[1-9]\d{0,7})\.\d{1,6}$/;
const TRAILING_ZERO = /[.,]\d{1,5}0$/;

export const isMissing = (text: string): boolean => text.length < 8 && MISSING.test(text);

export function booleanOf(text: string): 0 | 1 | undefined {
  const word = text.length < 6 && text.toLowerCase();
  return word === 'true' ? 1 : word === 'false' ? 0 : undefined;
}

/** What the texts of one column could be, gathered one value at a time. */
export class ColumnSurvey {
  numbers = 0;
  booleans = 0;
  others = 0;
  firstOther?: CellExample;
  firstMissing?: CellExample;
  /** The first number that reads differently with each decimal mark, such as 1,234. */
  ambiguous?: CellExample;
  /** The first number that only this decimal mark explains. */
  readonly needs: Partial<Record<DecimalMark, CellExample>> = {};
  readonly hasFraction = { '.': false, ',': false };
  /** The first negative number that is written as accounts do: (5) or 5-. */
  debit?: string;
  /** The first number with a plus sign, or with spaces between its digits, which a code might have too. */
  signedOrSpaced?: string;
  /** The first value such as 12E3, which is a code unless the column has decimals or clearer exponents. */
  bareExponent?: CellExample;
  hasClearReal = false;
  /** The first number whose last decimals a REAL rounds. */
  tooPrecise?: CellExample;
  /** The first such number whose whole part is too long as well, as an id's may be. */
  tooLong?: CellExample;
  /** The first short fraction that ends in a zero, as version 1.10 does. */
  trailingZero?: CellExample;
  hasBigInteger = false;
  readonly currencies = new Set<string>();

  /** Once words outnumber all else by far, more values tell nothing new. */
  get isSettled(): boolean {
    return this.others > this.numbers + 100;
  }

  add(text: string, line: number): void {
    if (/^(?:0|-?[1-9]\d{0,14})$/.test(text) || this.addNumber(text, line)) {
      this.numbers++;
    } else if (isMissing(text)) {
      this.firstMissing ??= { text, line };
    } else if (booleanOf(text) !== undefined) {
      this.booleans++;
    } else {
      this.others++;
      this.firstOther ??= { text, line };
    }
  }

  private addNumber(text: string, line: number): boolean {
    if (this.needs['.'] && this.hasFraction['.'] && this.hasClearReal && SHORT_DECIMAL.test(text)) {
      // One more price or measurement can tell only this.
      if (!this.trailingZero && TRAILING_ZERO.test(text)) this.trailingZero = { text, line };
      return true;
    }
    const point = plainNumber(text, '.');
    const comma = point !== undefined && this.needs['.'] ? undefined : plainNumber(text, ',');
    const plain = point ?? comma;
    const value = plain === undefined ? undefined : storedNumber(plain);
    if (plain === undefined || value === undefined) return false;
    if (point === undefined) this.needs[','] ??= { text, line };
    else if (comma === undefined) this.needs['.'] ??= { text, line };
    else if (point !== comma) this.ambiguous ??= { text, line };
    if (point !== undefined && !isWhole(point)) this.hasFraction['.'] = true;
    if (comma !== undefined && !isWhole(comma)) this.hasFraction[','] = true;
    if (typeof value === 'bigint') this.hasBigInteger = true;
    if (/^\d+e\d+$/i.test(plain) && value !== Infinity) this.bareExponent ??= { text, line };
    else if (!isWhole(plain)) this.hasClearReal = true;
    if (isTooPrecise(plain)) this[/^-?\d{16}/.test(plain) ? 'tooLong' : 'tooPrecise'] ??= { text, line };
    if (TRAILING_ZERO.test(text)) this.trailingZero ??= { text, line };
    if (text === plain) return true;
    if (value !== 0 && /[)-]$/.test(text)) this.debit ??= text;
    if (/^\+|\d \d/.test(text)) this.signedOrSpaced ??= text;
    const currency = currencyOf(text.trim());
    if (currency) this.currencies.add(currency);
    return true;
  }
}
