import { DEFAULT_KIND, type Kind } from '../../kinds';

// Most files of a large repository must be turned down here, without a parse.
/** An export that may hold a tool: no type, class, number or text, and no function that plainly needs an argument. */
const EXPORTS = new RegExp(
  [
    /\bmodule\.exports\b|\bexports(?:\.[\w$]+|\[[^\]\n]*\])\s*=/,
    /\bexport\s*(?:=|\{(?![^}]{0,2000}\}\s*from\b|\s*\})|default\b|(?:const|let|var)\b(?!\s+\w+ = (?:\d+|'[^'\n]*'|"[^"\n]*");?\r?\n))/,
    /\bexport\s+(?:async\s+)?function\b[^(]{0,200}\(\s*(?:\)|\.\.\.|[\w$]+\s*(?:\?|=|:[^()=]{0,500}=)|\{[^()]{0,2000}=\s*\{\s*\},?\s*[),])/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const FRAMEWORK =
  /['"](?:ai|@ai-sdk\/provider-utils|(?:@openai\/agents|@langchain\/|langchain|@mastra\/core|@anthropic-ai\/claude-)[\w/-]*)['"]/;
/** One of these is in each match of MAKER, and is much quicker to look for. */
const MAKER_HINT = ['ool', 'createSdkMcpServer', '_call'];
const MAKER =
  /\b(?:tool|dynamicTool|createTool|Dynamic(?:Structured)?Tool|createSdkMcpServer)(?:\s*[(<]| as )|\b_call\s*\(|\/community\/tools\//;
/** As keys of an object, and not as members of one. */
const [EXECUTE, DESCRIPTION, SCHEMA] = ['execute', 'description', '(?:inputSchema|parameters)'].map(
  (key) => new RegExp(`(?<![\\w.$])${key}['"]?\\s*[:(,}=]`),
) as [RegExp, RegExp, RegExp];
const XMCP = /['"]xmcp['"]/;
const XMCP_EXPORT = (name: string) => new RegExp(`\\bexport const ${name}\\b`);
const [XMCP_SCHEMA, XMCP_METADATA] = [XMCP_EXPORT('schema'), XMCP_EXPORT('metadata')];
const TOOL_AT_TOP =
  /^export (?:const [\w$]+(?::[^=\n]+)? =|default) (?:tool|dynamicTool|createTool|new DynamicStructuredTool)[(<]|^export const toolcrib\b/m;
/** What a test exports is no tool for agents. */
const TEST_FILE = /\.(?:test|spec)\.\w+$/;
const DECORATOR = /^[ \t]*@[A-Za-z]/m;

/** xmcp's prompts and resources have the same exports as its tools, and differ in their folder and types. */
export function mayBeXmcpTool(file: string, text: string): boolean {
  const role = file.split(/[\\/]/).findLast((part) => /^(?:tools|prompts|resources)$/.test(part));
  if (!XMCP.test(text)) return role === 'tools' && XMCP_SCHEMA.test(text) && XMCP_METADATA.test(text);
  if (/\bToolMetadata\b/.test(text)) return true;
  return (role ?? 'tools') === 'tools' && !/\b(?:Prompt|Resource)Metadata\b/.test(text);
}

export function mayMatch(file: string, text: string): boolean {
  if (!text.includes('export') || TEST_FILE.test(file)) return false;
  if ((text.includes('xmcp') || text.includes('export const schema')) && mayBeXmcpTool(file, text))
    return EXPORTS.test(text);
  const isPlain =
    text.includes('execute') && EXECUTE.test(text) && SCHEMA.test(text) && DESCRIPTION.test(text);
  return (
    (isPlain ||
      (MAKER_HINT.some((part) => text.includes(part)) && FRAMEWORK.test(text) && MAKER.test(text))) &&
    EXPORTS.test(text)
  );
}

/** Decorators, and JSX in a `.js` file, do not parse here, and are no mistake of the file's author. */
export function guessKind(file: string, text: string): Kind | undefined {
  const mayBeValid = DECORATOR.test(text) || (file.endsWith('js') && /<\/|\/>/.test(text));
  return TOOL_AT_TOP.test(text) && !mayBeValid ? DEFAULT_KIND : undefined;
}
