import path from 'node:path';
import type { ErrorInfo } from '../base/errors';
import type { Script, ScriptFormat } from '../model/script';

const SOURCE_FILE = /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/;
const TOOL_FILE = /\.tool\.(?:[cm]?js|ts)$/;
const TOOL_FOLDER = /[\\/]\.promptx[\\/]resource[\\/]tool[\\/]/;
// A call on something else, as in `Reflect.getMetadata(…)` or `db.getSchema()`, is common in other frameworks' tools.
const TOOL_METHOD = /\bget(?:Metadata|Schema|Dependencies)\b(?:(?!\()|(?<!(?<!this|\.)\.get\w+))/;
const DECORATOR = /^[ \t]*@[A-Za-z]\w*\(/m;
const META_DEFINITION = /\b(?:const|let|var|as)\s+meta\b|\bexports\.meta\b/;
const META_CONTENT =
  /\b(?:funcName|componentName)\b|\b(?:tool|udf|(?:table|doc|file)Action|action|relayHandler)["']?\s*:/;
// At the start of a line, so that code which only quotes a script is not taken for one.
const META_AT_TOP = /(?:^|\*\/ *)(?:export\s+)?const\s+meta\b/m;
const LATER_EIDOS_TYPE = /\bcomponentName\b|\btype["']?\s*:\s*["'](?:docAction|fileAction|relayHandler)["']/;

export function isSourceFile(file: string): boolean {
  return SOURCE_FILE.test(file);
}

/** The file's name without its extension and `.tool`. */
export function stemOf(file: string): string {
  return path.basename(file).replace(/(?:\.tool)?\.[^.]+$/, '');
}

export function isInToolFolder(file: string): boolean {
  return TOOL_FOLDER.test(file);
}

export function meetsPromptxRule(file: string, text: string): boolean {
  return TOOL_FILE.test(file) && (TOOL_FOLDER.test(file) || TOOL_METHOD.test(text));
}

/** A test that needs no parser: false means that the file is certainly no script. */
export function mayBeScript(file: string, text: string): boolean {
  if (meetsPromptxRule(file, text)) return true;
  return isSourceFile(file) && META_DEFINITION.test(text) && META_CONTENT.test(text);
}

/** A script of which nothing is known but its file. */
export function blankScript(file: string, format: ScriptFormat, line = 1): Script {
  return {
    file,
    name: stemOf(file),
    kind: 'tool',
    format,
    description: '',
    line,
    dependencies: {},
    computed: [],
  };
}

function kindInText(text: string): string {
  if (/\btype["']?\s*:\s*["']udf["']/.test(text)) return 'udf';
  return /\btype["']?\s*:\s*["'](?:action|tableAction)["']/.test(text) ? 'action' : 'tool';
}

/** Decorators do not parse here, and frameworks such as NestJS declare their tools with them. */
function isDecoratedTool(file: string, text: string): boolean {
  const definesMetadata = /(?<!\.)\bgetMetadata\(\)/.test(text);
  return file.endsWith('.ts') && !isInToolFolder(file) && DECORATOR.test(text) && !definesMetadata;
}

/** The script that a file is by its text alone, for when `error` prevents reading it. */
export function unreadableScript(file: string, text: string, error: ErrorInfo): Script | undefined {
  if (meetsPromptxRule(file, text) && !isDecoratedTool(file, text))
    return { ...blankScript(file, 'promptx'), error, unread: true };
  if (!META_AT_TOP.test(text) || !/\bfuncName\b/.test(text) || LATER_EIDOS_TYPE.test(text)) return undefined;
  return { ...blankScript(file, 'eidos'), kind: kindInText(text), error, unread: true };
}
