// `npm run soak [-- CALLS]`: mixed calls with edits, crashes and timeouts. Fails if the host leaks. Linux only.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { openWorkspace } = require('../dist');

const CALLS = Number(process.argv[2] ?? 10_000);
const TOOLS = ['a', 'b', 'c'];
const HEAP_GROWTH_MIB = 3;
// Up to two spare guests, of three processes and five pipes each, come and go.
const SLACK = { files: 12, children: 6 };

const source = (version) => `module.exports = { getMetadata: () => ({}), async execute({ act }) {
  if (act === 'crash') process.exit(1);
  if (act === 'hang') for (;;);
  if (act === 'throw') throw new Error('thrown');
  if (act === 'deny') require('fs').readFileSync('closed');
  if (act === 'store') this.api.storage.setItem('last', ${version});
  console.log('called');
  return ${version};
} };`;

// One call in so many does each of these, and must end with that code.
const FAULTS = [
  [199, 'hang', 'TIMEOUT'],
  [101, 'crash', 'CRASHED'],
  [13, 'throw', 'TOOL_FAILED'],
  [11, 'deny', 'PERMISSION_DENIED'],
  [7, 'store', undefined],
];
const EDIT_EVERY = 53;

function descendants(pid) {
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return children.flatMap((child) => [child, ...descendants(child)]);
}

/** Taken with each tool warm, so that two readings can be compared. */
async function measure(crib) {
  for (const tool of TOOLS) await crib.run(tool, {});
  await delay(1000);
  globalThis.gc();
  return {
    heapMiB: Number((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1)),
    files: fs.readdirSync('/proc/self/fd').length,
    children: descendants(process.pid).length,
  };
}

async function soak(folder) {
  const versions = {};
  const save = (tool, version) =>
    fs.writeFileSync(path.join(folder, `${tool}.tool.js`), source((versions[tool] = version)));
  for (const tool of TOOLS) save(tool, 0);
  const crib = await openWorkspace(folder, { home: path.join(folder, 'node_modules') });
  const readings = {};
  for (let call = 1; call <= CALLS; call++) {
    const tool = TOOLS[call % TOOLS.length];
    if (call % EDIT_EVERY === 0) save(tool, call);
    const [, act, code] = FAULTS.find(([every]) => call % every === 0) ?? [];
    const outcome = await crib.run(tool, { act }, act === 'hang' ? { timeoutMs: 50 } : {});
    assert.deepEqual([outcome.error?.code, outcome.value], [code, code ? undefined : versions[tool]]);
    if (call % (CALLS / 5) === 0) readings[call] = await measure(crib);
  }
  await crib.close();
  console.table(readings);
  const [first, last] = [Object.values(readings)[0], Object.values(readings).at(-1)];
  assert.ok(last.heapMiB - first.heapMiB < HEAP_GROWTH_MIB, 'The heap grew.');
  for (const [name, slack] of Object.entries(SLACK))
    assert.ok(last[name] <= first[name] + slack, `The ${name} grew.`);
  assert.deepEqual(descendants(process.pid), []);
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crib-soak-'));
soak(folder).finally(() => fs.rmSync(folder, { recursive: true }));
