// One piece of work at one size, in a process of its own. Prints its time and the peak memory of the process tree.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { SandboxService } = require('../dist');
const { memoryOf } = require('../src/sandbox/process-tree');
const { Workspace } = require('../src/workspace');
const { HOME, folderWith, longTool, valueOf } = require('./fixtures');
const { timed } = require('./measure');

const upTo = (size) => Array.from({ length: size }, (_, index) => index);
const open = (files = {}) => new Workspace({ root: folderWith(files), home: HOME });
const count = (outcome) => valueOf(outcome).at(-1).rows[0][0];

/** Each prepares, and gives the work to time, which must come to `size`. */
const CASES = {
  async scripts(size) {
    const root = folderWith(Object.fromEntries(upTo(size).map((n) => [`t${n}.tool.js`, longTool(`t${n}`)])));
    const crib = await require('../dist').openWorkspace(root, { home: HOME });
    // So many tools get a warning, that clients take fewer.
    const errors = async () => (await crib.check()).filter(({ severity }) => severity === 'error');
    return async () => (await errors()).length + (await crib.list()).length;
  },
  async rows(size) {
    const connection = (await open().sql()).connect({});
    const query = `with recursive s(n) as (select 1 union all select n + 1 from s where n < ${size}) select n, 'row ' || n from s`;
    return async () => (await connection.run(query)).results[0].rowCount;
  },
  import(size) {
    const [workspace, lines] = [open(), 20_000];
    const megabyte = upTo(lines)
      .map((n) => `${10_000 + n},some words of ordinary length,1234.5,north\n`)
      .join('');
    fs.writeFileSync(`${workspace.root}/data.csv`, `id,note,total,region\n${megabyte.repeat(size)}`);
    return async () =>
      count(await workspace.query('select count(*) from data', { imports: ['data.csv'] })) / lines;
  },
  inserts(size) {
    const text = `create table t(a); ${upTo(size)
      .map((n) => `insert into t values (${n});`)
      .join('\n')} select count(*) from t`;
    const workspace = open();
    return async () => count(await workspace.query(text, { db: 'new.db' }));
  },
  async sessions(size) {
    const service = new SandboxService({ workspace: folderWith({}), home: HOME });
    await service.start();
    return async () => {
      for (const n of upTo(size)) {
        const [box] = await service.connect({ sessionId: `s${n}`, userId: 'u', sandboxTypes: ['base'] });
        assert.equal(
          valueOf(await box.callTool('run_shell_command', { command: `echo ${n}` })).content[0].text,
          `${n}\n`,
        );
      }
      return size;
    };
  },
};

async function main(name, size) {
  const work = await CASES[name](size);
  let peak = 0;
  const sample = async () => (peak = Math.max(peak, await memoryOf(process.pid)));
  const sampling = name === 'sessions' ? undefined : setInterval(sample, 50);
  const { amount, answer } = await timed(work);
  clearInterval(sampling);
  assert.equal(answer, size);
  process.stdout.write(JSON.stringify({ ms: amount, MiB: (await sample()) / 2 ** 20 }), () => process.exit());
}

void main(process.argv[2], Number(process.argv[3]));
