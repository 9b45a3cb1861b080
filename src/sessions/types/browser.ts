import os from 'node:os';
import path from 'node:path';
import { ToolcribError } from '../../base/errors';
import { isInside } from '../../base/paths';
import { findProgram } from '../../sandbox/system-paths';
import { realPathOf } from '../../base/real-path';
import { asPath, flag, number, optional, text, texts } from '../parameters';
import type { Arguments, Parameter, Parameters } from '../parameters';
import { textOf, textResult, type McpResult } from '../results';
import type { BuiltInTool, SandboxType, ToolContext } from './sandbox-type';

const PROGRAMS = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge'];
const INSTALLATIONS = [
  ...['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

// Runs in the server first: only the guest knows the proxy, and a killed browser leaves its profile locked.
const PRELUDE = `import { rmSync } from 'node:fs';
const { env } = process;
if (env.HTTP_PROXY) env.PLAYWRIGHT_MCP_PROXY_SERVER = env.HTTP_PROXY;
rmSync(env.PLAYWRIGHT_MCP_USER_DATA_DIR + '/SingletonLock', { force: true });`;

function findBrowser(): string {
  const chosen = process.env.TOOLCRIB_BROWSER;
  const candidates = chosen ? [chosen] : [...PROGRAMS.map((name) => findProgram(name)), ...INSTALLATIONS];
  const found = candidates
    .map((file) => file && realPathOf(file))
    // A snap needs its daemon, which is outside the sandbox.
    .find((file) => file && path.basename(file) !== 'snap');
  if (found) return found;
  const message = chosen
    ? `TOOLCRIB_BROWSER names ${chosen}, which is no browser.`
    : 'No Chrome, Chromium or Edge was found.';
  throw new ToolcribError('SANDBOX_UNAVAILABLE', message, {
    hint: 'Install one (not as a snap), or set TOOLCRIB_BROWSER to its program file.',
  });
}

/** Its libraries lie beside it. */
function browserFiles(): string[] {
  const program = findBrowser();
  const folder = /^.*\.app(?=\/)/.exec(program)?.[0] ?? path.dirname(program);
  return [isInside(os.homedir(), folder) ? program : folder];
}

function addressOf(url: unknown): string | undefined {
  if (typeof url !== 'string' || !/^https?:/.test(url) || !URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

/** Playwright takes the proxy's refusal for a page, and a missing network for a fault of the site. */
function withRefusal(result: McpResult, { net, refused }: ToolContext): McpResult {
  const said = textOf(result);
  const unreachable = net.length === 0 ? addressOf(/net::ERR_\w+ at (\S+)/.exec(said)?.[1]) : undefined;
  if (unreachable) refused.add(unreachable);
  const shown = addressOf(/^- Page URL: (\S+)/m.exec(said)?.[1]);
  return shown && refused.has(shown) ? textResult(`The page at ${shown} was not loaded.`, true) : result;
}

/** AgentScope counts tabs from 1, and the server from 0. */
function withTabsFromOne(result: McpResult): McpResult {
  const renumber = (said: string) =>
    said.replace(/^- (\d+):(?=( \(current\))? \[)/gm, (_line, index: string) => `- ${Number(index) + 1}:`);
  return {
    ...result,
    content: result.content.map((item) => (item.text ? { ...item, text: renumber(item.text) } : item)),
  };
}

/** The server's tool and arguments for one of AgentScope's. */
type Translation = (args: Arguments) => [name: string, args: Arguments];

async function callServer(context: ToolContext, name: string, args: Arguments): Promise<McpResult> {
  return withRefusal(withTabsFromOne(await context.server(name, args)), context);
}

const RENAMED: Record<string, string> = { ref: 'target', startRef: 'startTarget', endRef: 'endTarget' };

function tool(
  name: string,
  description: string,
  parameters: Parameters = {},
  translate?: Translation,
): Required<BuiltInTool> {
  const call = (given: Arguments, context: ToolContext) => {
    const args = Object.fromEntries(
      Object.entries(given).map(([key, value]) => [RENAMED[key] ?? key, value]),
    );
    return callServer(context, ...(translate?.(args) ?? [name, args]));
  };
  return { name, description, parameters, call };
}

/** A tool that changes the page answers with the page as it then is. */
function action(...definition: globalThis.Parameters<typeof tool>): BuiltInTool {
  const plain = tool(...definition);
  const call = async (args: Arguments, context: ToolContext) => {
    const result = await plain.call(args, context);
    if (result.isError || textOf(result).includes('### Modal state')) return result;
    const page = await callServer(context, 'browser_snapshot', {});
    const own = textOf(result).replace(/^### (Page|Open tabs)\n(- .*\n?)*/gm, '');
    return textResult(`${own.trim()}\n${textOf(page)}`.trim(), page.isError);
  };
  return { ...plain, call };
}

const tabs =
  (action: string): Translation =>
  ({ index, url }) => [
    'browser_tabs',
    { action, url, index: index === undefined ? undefined : Number(index) - 1 },
  ];

async function takeScreenshot(
  { raw, ref, element, filename }: Arguments,
  { server }: ToolContext,
): Promise<McpResult> {
  const type = (raw ?? /\.png$/i.test(String(filename))) ? 'png' : 'jpeg';
  const request = { element, target: ref, type, scale: 'css' };
  const saved = await server('browser_take_screenshot', { ...request, filename });
  if (filename === undefined || saved.isError) return saved;
  // The server shows only a picture that it has named itself.
  const { content } = await server('browser_take_screenshot', request);
  return { ...saved, content: [...saved.content, ...content.filter((item) => item.type === 'image')] };
}

const element = text('The element in a few words, for whoever reads the log.');
const ref = text('Its ref in the latest snapshot, such as e2.');
const index: Parameter = { type: 'integer', description: 'The number of the tab, from 1.' };
const filename = optional(asPath(text('Where in /workspace to save it.')));

const tools: BuiltInTool[] = [
  action('browser_navigate', 'Opens an address.', { url: text('The address.') }),
  action('browser_navigate_back', 'Goes to the previous page.'),
  action('browser_navigate_forward', 'Goes to the next page.', {}, () => [
    'browser_run_code_unsafe',
    { code: 'async (page) => { await page.goForward(); }' },
  ]),
  tool('browser_close', 'Closes the browser. Its profile is kept.'),
  action('browser_resize', 'Resizes the page.', {
    width: number('In pixels.'),
    height: number('In pixels.'),
  }),
  tool('browser_snapshot', 'Describes the page as a tree, with a ref for each element.'),
  {
    name: 'browser_take_screenshot',
    description: 'Takes a picture of the page or of one element. To act on the page, use a snapshot.',
    parameters: {
      raw: optional(flag('PNG instead of JPEG.')),
      filename,
      element: optional(element),
      ref: optional(ref),
    },
    call: takeScreenshot,
  },
  tool('browser_pdf_save', 'Saves the page as a PDF.', { filename }),
  tool('browser_console_messages', "Gives the page's console messages.", {}, () => [
    'browser_console_messages',
    { level: 'debug' },
  ]),
  tool('browser_network_requests', 'Lists the requests since the page was opened.', {}, () => [
    'browser_network_requests',
    { static: true },
  ]),
  action('browser_click', 'Clicks an element.', { element, ref }),
  action('browser_hover', 'Moves the pointer over an element.', { element, ref }),
  action('browser_drag', 'Drags one element onto another.', {
    startElement: element,
    startRef: ref,
    endElement: element,
    endRef: ref,
  }),
  action('browser_type', 'Types into a field.', {
    element,
    ref,
    text: text('What to type.'),
    submit: optional(flag('Press Enter afterwards.')),
    slowly: optional(flag('Press each key, for a page that listens to keys.')),
  }),
  action('browser_select_option', 'Chooses in a drop-down list.', {
    element,
    ref,
    values: texts('The options to choose.'),
  }),
  action('browser_press_key', 'Presses a key.', { key: text('A character, or a name such as ArrowLeft.') }),
  action('browser_file_upload', 'Answers an open file chooser.', {
    paths: asPath(texts('Files in /workspace.')),
  }),
  action('browser_handle_dialog', 'Answers an open dialog.', {
    accept: flag('Accept it, or dismiss it.'),
    promptText: optional(text('The answer to a prompt.')),
  }),
  action('browser_wait_for', 'Waits for some time, or for text to appear or go.', {
    time: optional(number('Seconds.')),
    text: optional(text('Text that must appear.')),
    textGone: optional(text('Text that must go.')),
  }),
  tool('browser_tab_list', 'Lists the tabs.', {}, tabs('list')),
  action('browser_tab_new', 'Opens a tab.', { url: optional(text('The address.')) }, tabs('new')),
  action('browser_tab_select', 'Brings a tab to the front.', { index }, tabs('select')),
  tool(
    'browser_tab_close',
    'Closes a tab, by default the current one.',
    { index: optional(index) },
    tabs('close'),
  ),
];

export const BROWSER: SandboxType = {
  name: 'browser',
  // Memory that the browser's processes share is counted once for each.
  memoryMiB: 4096,
  server: {
    group: 'playwright',
    package: { name: '@playwright/mcp', version: '0.0.86', entry: 'cli.js' },
    tools,
    needs: browserFiles,
    launch: ({ entry, workspace, state }) => ({
      args: [
        ...['--import', `data:text/javascript,${encodeURIComponent(PRELUDE)}`, entry],
        ...['--headless', '--executable-path', findBrowser(), '--caps', 'pdf', '--no-webmcp'],
        ...['--snapshot-mode', 'none', '--codegen', 'none', '--output-dir', path.join(workspace, '.browser')],
      ],
      env: { PLAYWRIGHT_MCP_USER_DATA_DIR: state },
    }),
    ownTraffic: /(^|\.)(google|googleapis|gstatic|gvt1|microsoft|bing)\.com:\d+$/,
  },
};
