import type * as t from '@babel/types';
import { isRecord } from '../base/json';
import type { SyntaxIndex } from '../syntax/syntax-index';
import type { Edit, Fix } from './findings';
import { indentAt, lineEndAt, lineStartAt } from './lines';
import { isPlainName, quoted, styleOf, type Style } from './style';

const COMMA_AHEAD = /(?:\s|\/\/.*$|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/my;

type List = t.ObjectExpression | t.ArrayExpression | t.ClassBody;

function itemsOf(list: List): (t.Node | null)[] {
  if (list.type === 'ClassBody') return list.body;
  return list.type === 'ObjectExpression' ? list.properties : list.elements;
}

export function fix(title: string, edits: Edit[] | undefined): Fix | undefined {
  return edits && { title, edits };
}

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function replacement(node: t.Node, text: string): Edit {
  return { start: node.start!, end: node.end!, text };
}

/**
 * Writes edits in the file's own style, or gives undefined where the syntax leaves no place for one.
 * Code is handed in with "\n" between lines and a tab for each level.
 */
export class Writer {
  private known?: Style;

  constructor(
    private readonly text: string,
    private readonly index: SyntaxIndex,
  ) {}

  get style(): Style {
    return (this.known ??= styleOf(this.text));
  }

  /** JSON data as source, on one line. */
  literal(value: unknown): string {
    if (typeof value === 'string') return quoted(value, this.style.quote);
    if (Array.isArray(value)) return `[${value.map((item) => this.literal(item)).join(', ')}]`;
    if (!isRecord(value)) return String(value);
    const fields = Object.entries(value).map(([name, field]) => `${this.key(name)}: ${this.literal(field)}`);
    return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
  }

  returning(value: unknown): string {
    return `\treturn ${this.literal(value)}${this.style.semicolon}`;
  }

  /** Changes a string, a key or a member's name. */
  respell(node: t.Node, name: string | undefined): Fix | undefined {
    return name === undefined ? undefined : fix(`Change to "${name}"`, this.spelling(node, name));
  }

  addField(object: t.Node, name: string, value: unknown): Edit[] | undefined {
    if (object.type !== 'ObjectExpression') return undefined;
    const isQuoted = (part: t.Node) => part.type === 'ObjectProperty' && part.key.type === 'StringLiteral';
    const areQuoted = object.properties.length > 0 && object.properties.every(isQuoted);
    return this.addItem(object, `${areQuoted ? this.literal(name) : this.key(name)}: ${this.literal(value)}`);
  }

  /** Adds a last item to an object, an array or a class. */
  addItem(list: t.Node, code: string): Edit[] | undefined {
    if (list.type !== 'ObjectExpression' && list.type !== 'ArrayExpression' && list.type !== 'ClassBody')
      return undefined;
    const { text, style } = this;
    const [last, close] = [itemsOf(list).at(-1), list.end! - 1];
    const contentEnd = list.start! + text.slice(list.start!, close).trimEnd().length;
    const isBlock = code.includes('\n');
    if (!last) {
      const outer = indentAt(text, list.start!);
      const closesBelow = this.startsLine(close);
      const pad = list.type === 'ArrayExpression' ? '' : ' ';
      if (!isBlock && !closesBelow) return [{ start: contentEnd, end: close, text: pad + code + pad }];
      const lines = this.laidOut(`\n${code}`, outer + style.indent);
      return [{ start: contentEnd, end: close, text: lines + style.lineEnd + outer }];
    }
    const hasComma = this.commaAfter(last) !== undefined;
    const separator = hasComma || list.type === 'ClassBody' ? '' : ',';
    if (!this.startsLine(last.start!) && !this.startsLine(close)) {
      const flat = code.replace(/\n\t*/g, ' ');
      return [insertion(last.end!, `${list.type === 'ClassBody' ? ';' : ','} ${flat}`)];
    }
    const gap =
      isBlock && /\n\s*\n\s*$/.test(text.slice(list.start!, last.start!).slice(-200)) ? '\n\n' : '\n';
    const lines = this.laidOut(gap + code + (hasComma ? ',' : ''), indentAt(text, last.start!));
    if (contentEnd === last.end || !separator) return [insertion(contentEnd, separator + lines)];
    return [insertion(last.end!, separator), insertion(contentEnd, lines)];
  }

  /** The property that has this key or value. */
  fieldWith(part: t.Node): t.ObjectProperty | undefined {
    const parent = this.index.parentOf(part);
    return parent?.type === 'ObjectProperty' ? parent : undefined;
  }

  /** Takes a property or an element out, and leaves comments where they are. */
  removeItem(item: t.Node): Edit[] | undefined {
    const list = this.index.parentOf(item);
    if (list?.type !== 'ObjectExpression' && list?.type !== 'ArrayExpression') return undefined;
    const { text } = this;
    const items = itemsOf(list);
    const cut = (start: number, end: number): Edit => ({ start, end, text: '' });
    const [comma, previous] = [this.commaAfter(item), items[items.indexOf(item) - 1]];
    const isCommaNext = comma !== undefined && !text.slice(item.end!, comma).trim();
    const end = isCommaNext ? comma + 1 : item.end!;
    const around = text.slice(list.start! + 1, item.start!) + text.slice(end, list.end! - 1);
    if (!around.trim()) return [cut(list.start! + 1, list.end! - 1)];
    const spare = isCommaNext ? undefined : (comma ?? (previous ? this.commaAfter(previous) : undefined));
    const edits = spare === undefined ? [] : [cut(spare, spare + 1)];
    const rest = text.slice(end, lineEndAt(text, end));
    const lineStart = lineStartAt(text, item.start!);
    if (this.startsLine(item.start!) && !rest.trim())
      return [...edits, cut(lineStart - (text[lineStart - 2] === '\r' ? 2 : 1), end + rest.length)];
    if (comma !== undefined || this.startsLine(item.start!))
      return [...edits, cut(item.start!, end + rest.length - rest.trimStart().length)];
    return [...edits, cut(text.slice(0, item.start!).trimEnd().length, end)];
  }

  /** Adds a statement at the end of the file. */
  append(code: string): Edit[] {
    const { text } = this;
    const gap = text === '' ? '' : /[\r\n]$/.test(text) ? '\n' : '\n\n';
    return [insertion(text.length, this.laidOut(`${gap}${code}\n`, ''))];
  }

  /** Whether the file exports through `module.exports`. */
  get isCommonJs(): boolean {
    const { index } = this;
    return index.globalsNamed('module').length + index.globalsNamed('exports').length > 0;
  }

  /** Exports a name that is declared at the top level. */
  exporting(name: string): Edit[] | undefined {
    const declaration = this.index.topLevel().get(name)?.declaration;
    if (!declaration) return undefined;
    const { semicolon } = this.style;
    if (this.isCommonJs) return this.append(`module.exports.${name} = ${name}${semicolon}`);
    const holder =
      declaration.type === 'VariableDeclarator' ? this.index.parentOf(declaration)! : declaration;
    const isOverloaded = this.index.program.body.some(
      (statement) => statement.type === 'TSDeclareFunction' && statement.id?.name === name,
    );
    return this.index.parentOf(holder) === this.index.program && !isOverloaded
      ? [insertion(holder.start!, 'export ')]
      : this.append(`export { ${name} }${semicolon}`);
  }

  private key(name: string): string {
    return isPlainName(name) ? name : this.literal(name);
  }

  private spelling(node: t.Node, name: string): Edit[] | undefined {
    if (node.type === 'StringLiteral' || node.type === 'TemplateLiteral')
      return [replacement(node, quoted(name, this.text[node.start!]!))];
    if (node.type !== 'Identifier') return undefined;
    const parent = this.index.parentOf(node);
    if (parent?.type === 'ObjectProperty' && parent.shorthand)
      return [insertion(node.start!, `${this.key(name)}: `)];
    if (isPlainName(name) || !parent || !('property' in parent)) return [replacement(node, this.key(name))];
    const isAfterPlainDot = this.text[node.start! - 1] === '.' && this.text[node.start! - 2] !== '?';
    return [
      { start: node.start! - Number(isAfterPlainDot), end: node.end!, text: `[${this.literal(name)}]` },
    ];
  }

  private commaAfter(item: t.Node): number | undefined {
    const ahead = new RegExp(COMMA_AHEAD);
    ahead.lastIndex = item.end!;
    return ahead.test(this.text) ? ahead.lastIndex - 1 : undefined;
  }

  private startsLine(offset: number): boolean {
    const before = this.text.slice(0, offset);
    return /[\r\n]/.test(before.slice(before.trimEnd().length));
  }

  private laidOut(code: string, margin: string): string {
    const { indent, lineEnd } = this.style;
    const [first, ...rest] = code.replaceAll('\t', indent).split('\n');
    return [first, ...rest.map((line) => line && margin + line)].join(lineEnd);
  }
}
