import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { messageOf, tryOr } from '../base/errors';
import { makePrivateFolder } from '../store/disk';
import { ConfinedProcess } from './confined-process';
import type { Mechanism } from './mechanism';
import { SandboxSpec } from './spec';
import { makeTempFolder, removeFolder } from './temp-folders';

export const PROBE_TIMEOUT_MS = 20_000;

/** Why a mechanism is not proved. Where it only `leaks`, scripts work inside it. */
export interface Fault {
  kind: 'start' | 'package' | 'leaks';
  detail: string;
}

// Plain Node with no guard and no permission model, so that only the operating system can refuse.
const TRIAL = `
const [toolbox, port, ...closed] = process.argv.slice(1), fs = require('fs');
const say = (word) => fs.writeSync(1, word + '\\n');
say('started');
try { say(require(toolbox + '/node_modules/probe')); } catch (error) { fs.writeSync(2, error.message.split('\\n')[0]); }
for (const folder of closed) {
  try { say(fs.readFileSync(folder + '/closed', 'utf8')); } catch {}
  try { fs.writeFileSync(folder + '/written', ''); } catch {}
}
const end = (word) => () => (say(word), process.exit(0));
require('net').connect(Number(port), '127.0.0.1').on('connect', end('connected')).on('error', end('refused'));`;

async function runConfined(mechanism: Mechanism, spec: SandboxSpec, args: string[]) {
  const child = new ConfinedProcess(mechanism, spec, [process.execPath, ...args]);
  let printed = '';
  child.pipes[1]?.setEncoding('utf8').on('data', (text: string) => (printed += text));
  const timer = setTimeout(() => void child.kill(), PROBE_TIMEOUT_MS);
  const { code, signal } = await child.ended;
  clearTimeout(timer);
  return { code, words: printed.split('\n'), detail: child.stderr || `it ended with ${code ?? signal}.` };
}

/** For a mechanism that was proved before. Under bubblewrap a Node that loads also runs, and `--version` is quickest. */
export async function stillStarts(mechanism: Mechanism): Promise<boolean> {
  const args = process.platform === 'linux' ? ['--version'] : ['--eval', '0'];
  return (await runConfined(mechanism, new SandboxSpec({ cwd: '/' }, makeTempFolder()), args)).code === 0;
}

/** A folder with a package in a toolbox, and a file beside that. */
function writeTrialFiles(folder: string): string {
  const probePackage = path.join(folder, 'toolbox', 'node_modules', 'probe');
  makePrivateFolder(probePackage);
  fs.writeFileSync(path.join(probePackage, 'index.js'), "module.exports = 'loaded';");
  fs.writeFileSync(path.join(folder, 'closed'), 'read');
  return folder;
}

/** Shows that a package inside the home loads, and that an ungranted read, write and connection fail. */
export async function probe(mechanism: Mechanism, home: string): Promise<Fault | undefined> {
  const outside = makeTempFolder();
  const inHome = path.join(home, 'cache', path.basename(outside));
  const server = net.createServer((socket) => socket.destroy());
  try {
    const listening = once(server.listen(0, '127.0.0.1'), 'listening');
    const refusal = await listening.then(() => undefined, messageOf);
    if (refusal) return { kind: 'leaks', detail: `its network wall cannot be tried: ${refusal}` };
    writeTrialFiles(outside);
    // A home that is full or read-only still runs scripts. Then the other folder stands in for it.
    const inside = tryOr(() => writeTrialFiles(inHome), outside);
    const toolbox = path.join(inside, 'toolbox');
    const policy = { cwd: '/', hidden: [inside === inHome ? home : outside], ownRead: [toolbox] };
    const port = String((server.address() as net.AddressInfo).port);
    const args = ['--eval', TRIAL, toolbox, port, inside, outside];
    const { code, words, detail } = await runConfined(
      mechanism,
      new SandboxSpec(policy, makeTempFolder()),
      args,
    );
    if (code !== 0 || !words.includes('started')) return { kind: 'start', detail };
    if (!words.includes('loaded')) return { kind: 'package', detail };
    const leaks = [
      words.includes('read') && 'read',
      [inside, outside].some((folder) => fs.existsSync(path.join(folder, 'written'))) && 'write',
      !words.includes('refused') && 'connection',
    ].filter(Boolean);
    return leaks.length > 0
      ? { kind: 'leaks', detail: `it let through an ungranted ${leaks.join(', ')}.` }
      : undefined;
  } finally {
    server.close();
    await Promise.all([outside, inHome].map(removeFolder));
  }
}
