const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { timed } = require('./measure');

const ROOT = path.join(__dirname, '..');
const CLI = path.join(ROOT, 'dist', 'cli.js');
const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'crib-bench-'));
const HOME = path.join(SCRATCH, 'home');
process.on('exit', () => fs.rmSync(SCRATCH, { recursive: true, force: true }));

// The same for both sides. Extra CA certificates alone would make each start of Node several times slower.
const CLEAN_ENV = { PATH: process.env.PATH, HOME: os.homedir(), TOOLCRIB_HOME: HOME, TOOLCRIB_SANDBOX: 'os' };

function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(SCRATCH, 'workspace-'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  return folder;
}

function valueOf(outcome) {
  assert.ok(outcome.ok, JSON.stringify(outcome.error));
  assert.equal(outcome.sandbox, 'os');
  return outcome.value;
}

const node = async (...args) =>
  (await promisify(execFile)(process.execPath, args, { env: CLEAN_ENV })).stdout;
const bareNode = () => timed(() => node('-e', 'process.stdout.write("hi\\n")'));

/** A tool of about 600 lines, most of them code, as real ones are. */
function longTool(name) {
  const steps = Array.from({ length: 40 }, (_, step) => step);
  const property = (step) =>
    `field${step}: {\n type: 'string',\n description: 'The text for step ${step}.',\n },`;
  const method = (step) => `async step${step}(params) {
    const text = params.field${step} ?? '';
    if (text.length > ${step}) {
      this.api.logger.info(\`Step ${step} got \${text.length} characters\`);
      return text.split(',').map((part) => ({ part: part.trim(), size: part.length }));
    }
    const fs = await loadModule('fs');
    const known = this.api.storage.getItem('step${step}') || [];
    return known.filter((file) => fs.existsSync(file));
  },\n`;
  return `module.exports = {
  getMetadata() { return { id: '${name}', description: 'Takes many steps.' }; },
  getSchema() { return { type: 'object', properties: {\n${steps.map(property).join('\n')}\n} }; },
  ${steps.map(method).join('\n')}
  async execute(params) { return [${steps.map((step) => `await this.step${step}(params)`).join(', ')}]; },
};`;
}

module.exports = { CLEAN_ENV, CLI, HOME, ROOT, SCRATCH, bareNode, folderWith, longTool, node, valueOf };
