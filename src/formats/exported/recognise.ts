import { DEFAULT_KIND, type Kind } from '../../kinds';

// Most files of a large repository must be turned down here, without a parse.
const EXPORTS = /(?:^|[;/}])[ \t]*export\b(?! (?:type|interface)\b)|\bexports\b\s*[.=[]/m;
const FRAMEWORK =
  /['"](?:ai|@ai-sdk\/provider-utils|(?:@openai\/agents|@langchain\/|langchain|@mastra\/core|@anthropic-ai\/claude-)[\w/-]*)['"]/;
const MAKER =
  /\b(?:tool|dynamicTool|createTool|Dynamic(?:Structured)?Tool|createSdkMcpServer)(?:\s*[(<]| as )|\b_call\s*\(|\/community\/tools\//;
const EXECUTE = /\bexecute\s*[:(,}=]/;
const SCHEMA = /\b(?:inputSchema|parameters)\s*[:,}=]/;
const XMCP = /['"]xmcp['"]/;
const XMCP_EXPORT = (name: string) => new RegExp(`\\bexport const ${name}\\b`);
const [XMCP_SCHEMA, XMCP_METADATA] = [XMCP_EXPORT('schema'), XMCP_EXPORT('metadata')];
const TOOL_AT_TOP =
  /^export (?:const [\w$]+(?::[^=\n]+)? =|default) (?:tool|dynamicTool|createTool|new DynamicStructuredTool)[(<]|^export const toolcrib\b/m;
const DECORATOR = /^[ \t]*@[A-Za-z]/m;

/** xmcp's prompts and resources have the same exports as its tools, and differ in their folder and types. */
export function mayBeXmcpTool(file: string, text: string): boolean {
  const role = file.split(/[\\/]/).findLast((part) => /^(?:tools|prompts|resources)$/.test(part));
  if (!XMCP.test(text)) return role === 'tools' && XMCP_SCHEMA.test(text) && XMCP_METADATA.test(text);
  if (/\bToolMetadata\b/.test(text)) return true;
  return (role ?? 'tools') === 'tools' && !/\b(?:Prompt|Resource)Metadata\b/.test(text);
}

export function mayMatch(file: string, text: string): boolean {
  if (!EXPORTS.test(text)) return false;
  if (text.includes('description') && EXECUTE.test(text) && SCHEMA.test(text)) return true;
  if (FRAMEWORK.test(text) && MAKER.test(text)) return true;
  return (text.includes('xmcp') || XMCP_SCHEMA.test(text)) && mayBeXmcpTool(file, text);
}

/** Decorators, and JSX in a `.js` file, do not parse here, and are no mistake of the file's author. */
export function guessKind(file: string, text: string): Kind | undefined {
  const mayBeSound = DECORATOR.test(text) || (file.endsWith('js') && /<\/|\/>/.test(text));
  return TOOL_AT_TOP.test(text) && !mayBeSound ? DEFAULT_KIND : undefined;
}
