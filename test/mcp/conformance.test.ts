import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { toolSource } from '../editor/support/tools';
import { makeFolder } from '../support/folders';
import { startHttp } from './clients';

const TEXT = { type: 'text', text: 'Here it is.' };
const IMAGE = { type: 'image', mimeType: 'image/gif', data: 'R0lGODlhAQABAAAAACw=' };
const RESOURCE = { type: 'resource', resource: { uri: 'note://1', mimeType: 'text/plain', text: 'A note.' } };
const giving = (...content) => `return ${JSON.stringify({ content })};`;
const thrice = (step) =>
  `for (const step of [0, 50, 100]) { ${step}; await new Promise((done) => setTimeout(done, 150)); } return 'Done.';`;

/** Under the names that the scenarios call. */
const TOOLS = {
  test_simple_text: 'return "Here it is.";',
  test_image_content: giving(IMAGE),
  test_audio_content: giving({ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }),
  test_embedded_resource: giving(RESOURCE),
  test_multiple_content_types: giving(TEXT, IMAGE, RESOURCE),
  test_error_handling: 'throw new Error("It always fails.");',
  test_tool_with_progress: thrice('context.onProgress({ step, total: 100 })'),
  test_tool_with_logging: thrice('this.api.logger.info("At " + step)'),
};
const CALLS = 'simple-text image audio embedded-resource mixed-content error with-progress with-logging';
const SCENARIOS = [
  ...['server-initialize', 'ping', 'logging-set-level', 'tools-list', 'resources-list'],
  ...CALLS.split(' ').map((name) => `tools-call-${name}`),
  ...['server-sse-multiple-streams', 'dns-rebinding-protection'],
];

// The suite needs Node 22, so `npm run test:newest-node` is what runs this.
(parseInt(process.versions.node) >= 22 ? describe : describe.skip)("MCP's conformance suite", () => {
  let server;
  before(async () => {
    const files = Object.entries(TOOLS).map(([name, body]) => [`${name}.tool.js`, toolSource(name, body)]);
    server = await startHttp(makeFolder(Object.fromEntries(files)), makeFolder(), '--no-token');
  });
  after(() => server.stop());

  for (const scenario of SCENARIOS) {
    it(`passes ${scenario}`, async () => {
      const suite = require.resolve('@modelcontextprotocol/conformance/dist/index.js');
      const args = [suite, 'server', '--url', server.url.href, '--scenario', scenario];
      const run = promisify(execFile)(process.execPath, args, { cwd: makeFolder() });
      const { stdout } = await run.catch((error) => assert.fail(error.stdout + error.stderr));
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
    });
  }
});
