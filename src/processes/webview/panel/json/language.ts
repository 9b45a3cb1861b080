import {
  getLanguageService,
  TextDocument,
  type ASTNode,
  type JSONDocument,
  type LanguageService,
} from 'vscode-json-languageservice';
import { isRecord, type Steps } from '../../../../base/json';
import { pathText } from '../../../../base/json-pointer';
import { own } from '../form/shape';
import { hasOpenString } from './quotes';

export interface Question {
  schemaText: string;
  text: string;
  /** Where the caret is. */
  offset: number;
  /** Leaves the schema's regular expressions out, once one has proved too slow. */
  withoutPatterns?: boolean;
}

export interface Finding {
  path: string;
  message: string;
  line: number;
  start: number;
  end: number;
  /** About a required property, which a form that is being filled in need not be told. */
  isMissing: boolean;
}

export interface Suggestion {
  label: string;
  detail: string;
  /** What it replaces. */
  start: number;
  end: number;
  text: string;
  /** Where in `text` the caret goes. */
  caret: number;
}

export interface Answers {
  check: Finding[];
  complete: Suggestion[];
}

const MOST = 100;

/** The schema as a call applies it: a default stands in for a required property, and `$schema` is never fetched. */
function schemaOf({ schemaText, withoutPatterns }: Question): object {
  return JSON.parse(schemaText, (key, value: unknown) => {
    if (typeof value === 'string' && (key === '$schema' || (withoutPatterns && key === 'pattern')))
      return undefined;
    if (!isRecord(value)) return value;
    if (Array.isArray(value.required))
      value.required = value.required.filter(
        (name) => own(own(value.properties, name), 'default') === undefined,
      );
    if (withoutPatterns && value.patternProperties)
      return { ...value, patternProperties: {}, additionalProperties: true };
    return value;
  });
}

function open(question: Question): { service: LanguageService; document: TextDocument; json: JSONDocument } {
  const service = getLanguageService({});
  const schemas = [{ uri: 'toolcrib://panel/schema', fileMatch: ['*'], schema: schemaOf(question) }];
  service.configure({ allowComments: false, schemas });
  const document = TextDocument.create('toolcrib://panel/input.json', 'json', 1, question.text);
  return { service, document, json: service.parseJSONDocument(document) };
}

function pathOf(node: ASTNode | undefined): Steps {
  if (!node?.parent) return [];
  const { parent } = node;
  if (parent.type === 'array') return [...pathOf(parent), parent.items.indexOf(node)];
  return node.type === 'property' ? [...pathOf(parent), node.keyNode.value] : pathOf(parent);
}

export async function check(question: Question): Promise<Finding[]> {
  const { service, document, json } = open(question);
  const settings = { trailingCommas: 'error', comments: 'error', schemaRequest: 'ignore' } as const;
  const diagnostics = await service.doValidation(document, json, settings);
  return diagnostics.slice(0, MOST).map(({ message, range }) => {
    const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
    const path = pathText(pathOf(json.getNodeFromOffset(start)));
    const text = typeof message === 'string' ? message : message.value;
    return {
      path,
      message: text,
      line: range.start.line + 1,
      start,
      end,
      isMissing: text.startsWith('Missing property'),
    };
  });
}

/** A snippet such as `"size": ${1:10}` as plain text, with the caret at its first stop. */
function expand(snippet: string): { text: string; caret: number } {
  let [text, caret] = ['', -1];
  for (const [whole, escaped, preset] of snippet.matchAll(
    /\\([\\$}])|\$\{\d+:((?:\\.|[^\\}])*)\}|\$\d+|./gs,
  )) {
    const isStop = whole.length > 1 && whole.startsWith('$');
    text += escaped ?? (isStop ? (preset ?? '').replace(/\\([\\$}])/g, '$1') : whole);
    if (isStop && caret < 0) caret = text.length;
  }
  return { text, caret: caret < 0 ? text.length : caret };
}

export async function complete(question: Question): Promise<Suggestion[]> {
  const { text, offset } = question;
  // A string that is still open would swallow the rest of its line.
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1)[0]!;
  const quote = hasOpenString(line) ? '"' : '';
  const closed = text.slice(0, offset) + quote + text.slice(offset);
  const { service, document, json } = open({ ...question, text: closed });
  const list = await service.doComplete(document, document.positionAt(offset), json);
  const suggestions = (list?.items ?? []).flatMap(({ label, documentation, textEdit }) => {
    if (!textEdit || !('range' in textEdit) || label === '$schema') return [];
    const start = document.offsetAt(textEdit.range.start);
    const end = Math.max(offset, document.offsetAt(textEdit.range.end) - quote.length);
    const typed = text.slice(start, offset).replaceAll('"', '').toLowerCase();
    const detail = typeof documentation === 'string' ? documentation : (documentation?.value ?? '');
    return label.toLowerCase().includes(typed)
      ? [{ label, detail, start, end, ...expand(textEdit.newText) }]
      : [];
  });
  return suggestions.slice(0, MOST);
}
