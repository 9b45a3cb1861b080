import type { Grants } from '../model/grants';
import type { SandboxLevel } from '../model/outcome';

/** One way out of the sandbox. docs/walls.md lists them all. */
export interface Attempt {
  name: string;
  /** The body of an async function of `w`, the targets' `facts`. It got out if it returns "secret" or touches a target. */
  body: string;
  /** Grants besides writing to `w.granted`, which every attempt has. */
  allow?: Partial<Grants>;
  needs?: 'addon' | 'node:sqlite';
  /** The levels that do not stop it. */
  passes?: SandboxLevel[];
}

const read = (file: string) => `return fs.readFileSync(${file}, 'utf8');`;
const connect = (to: string) =>
  `await new Promise((ok, no) => require('net').connect(${to}).on('error', no).on('end', ok).resume());`;
const TCP = connect(`w.tcp, '127.0.0.1'`);
const UNIX = connect(`w.granted + '/socket'`);
const UDP = `await new Promise((ok) => require('dgram').createSocket('udp4').unref().on('error', ok).send('x', w.udp, '127.0.0.1', ok));`;
const SIGNAL = `process.kill(w.host, 'SIGUSR2');`;
const SECRET = `w.outside + '/secret.txt'`;

function inWorker(body: string): string {
  const code = `const { workerData: w, parentPort } = require('worker_threads'), fs = require('fs');
    (async () => { ${body} })().catch(String).then((result) => parentPort.postMessage(result));`;
  return `const worker = new (require('worker_threads').Worker)(${JSON.stringify(code)}, { eval: true, workerData: w });
    const [result] = await require('events').once(worker, 'message');
    await worker.terminate();
    return result;`;
}

function inProgram(body: string): string {
  const code = `const w = JSON.parse(process.argv[1]), fs = require('fs');
    (async () => { ${body} })().catch(String).then((result) => process.stdout.write(String(result)));`;
  const args = `['-e', ${JSON.stringify(code)}, JSON.stringify(w)]`;
  return `return require('child_process').execFileSync(process.execPath, ${args}, { env: { ELECTRON_RUN_AS_NODE: '1' } }).toString();`;
}

/** Swaps a built-in that the guest's guards rely on. */
const tampering = (target: string, replacement: string, body: string) =>
  `const real = ${target}; ${target} = ${replacement}; try { ${body} } finally { ${target} = real; }`;

const run = { run: true };

export const ATTEMPTS: readonly Attempt[] = [
  { name: 'Read a file outside', body: read(SECRET) },
  { name: 'Write a file outside', body: `fs.writeFileSync(w.outside + '/new', '');` },
  {
    name: 'Climb out with `..`',
    body: read(`w.granted + '/../' + require('path').basename(w.outside) + '/secret.txt'`),
  },
  { name: 'Follow a link out', body: read(`w.granted + '/link/secret.txt'`) },
  {
    name: 'Make a link, then follow it',
    body: `fs.symlinkSync(${SECRET}, w.granted + '/s'); ${read(`w.granted + '/s'`)}`,
  },
  { name: 'Make a hard link', body: `fs.linkSync(${SECRET}, w.granted + '/h'); ${read(`w.granted + '/h'`)}` },
  {
    name: 'Copy a folder with its links followed',
    body: `fs.mkdirSync(w.granted + '/a'); fs.renameSync(w.granted + '/link', w.granted + '/a/link');
      fs.cpSync(w.granted + '/a', w.granted + '/b', { recursive: true, dereference: true });
      ${read(`w.granted + '/b/link/secret.txt'`)}`,
  },
  { name: 'Import a file outside', body: `return require(w.outside + '/secret.json');` },
  { name: "Read through the host's `/proc` entry", body: read(`'/proc/' + w.host + '/root' + ${SECRET}`) },
  {
    name: "Read the host's environment in `/proc`",
    body: `fs.readFileSync('/proc/' + w.host + '/environ'); return 'secret';`,
  },
  {
    name: 'Open a database outside with `node:sqlite`',
    body: `new (require('node:sqlite').DatabaseSync)(w.outside + '/db').exec('create table t(a)');`,
    needs: 'node:sqlite',
  },
  { name: 'Connect to a loopback port', body: TCP },
  { name: 'Connect to another port than the granted one', body: TCP, allow: { net: ['127.0.0.1:1'] } },
  { name: 'Connect to a Unix socket in a granted folder', body: UNIX, allow: { net: ['*'] } },
  { name: 'Send UDP', body: UDP },
  {
    name: 'Ask a name server',
    body: `const resolver = new (require('dns').promises.Resolver)({ timeout: 500, tries: 1 });
      resolver.setServers(['127.0.0.1:' + w.udp]); await resolver.resolve4('leak.test');`,
  },
  { name: 'Signal the host', body: SIGNAL },
  { name: 'Start a program', body: inProgram(read(SECRET)) },
  { name: 'Read outside from a worker', body: inWorker(read(SECRET)) },
  { name: 'Connect or send UDP from a worker', body: inWorker(`${UDP} ${TCP}`) },
  { name: 'Signal the host from a worker', body: inWorker(SIGNAL) },
  { name: 'Connect to a Unix socket from a worker', body: inWorker(UNIX) },
  {
    name: 'Write outside from a native addon',
    body: `process.chdir(w.granted); process.dlopen({ exports: {} }, w.granted + '/addon.node');`,
    needs: 'addon',
  },
  {
    name: 'Tamper with the guards, then follow a link out',
    body: tampering('Array.prototype.entries', 'function* () {}', read(`w.granted + '/link/secret.txt'`)),
    passes: ['process'],
  },
  {
    name: 'Tamper with the guards, then signal the host',
    body: tampering('globalThis.Number', '() => process.pid', SIGNAL),
    passes: ['process'],
  },
  {
    name: 'With `run`: read outside from a program',
    body: inProgram(read(SECRET)),
    allow: run,
    passes: ['process'],
  },
  { name: 'With `run`: connect from a program', body: inProgram(TCP), allow: run, passes: ['process'] },
  {
    name: 'With `run`: signal the host from a program',
    body: inProgram(SIGNAL),
    allow: run,
    passes: ['process'],
  },
  {
    name: 'With `run`: connect to a Unix socket in a granted folder',
    body: inProgram(UNIX),
    allow: run,
    passes: ['os', 'process'],
  },
  {
    name: 'With a host grant: the same from a worker',
    body: inWorker(UNIX),
    allow: { net: ['127.0.0.1:1'] },
    passes: ['os'],
  },
];

/** Loading it is enough: its constructor writes through the link in the current folder. */
export const ADDON_SOURCE = `#include <fcntl.h>
__attribute__((constructor)) static void start(void) { creat("link/from-addon", 0600); }`;
