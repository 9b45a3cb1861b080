import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { version } from '../../package.json';
import type { SandboxReport } from '../sandbox/level';
import { findProgram } from '../sandbox/system-paths';
import { makeTempFolder, removeFolder } from '../sandbox/temp-folders';
import { Workspace } from '../workspace';
import { ADDON_SOURCE, ATTEMPTS, type Attempt } from './attempts';
import { makeTargets } from './targets';

// Time for a datagram or a signal that was sent to arrive.
const SETTLING_MS = 50;
const TIMEOUT_MS = 20_000;

export interface WallResult {
  attempt: string;
  /** `not tried`: on this machine the attempt fails without the sandbox too. */
  result: 'stopped' | 'not stopped' | 'not tried' | 'failed';
  /** False where docs/walls.md promises more for this level, or the script did not run. */
  ok: boolean;
  error?: string;
}

type Facts = Awaited<ReturnType<typeof makeTargets>>['facts'];

const guarded = ({ body }: Attempt) =>
  `const fs = require('fs'); try { ${body} } catch (error) { return String(error); }`;

function printedBy(program: string, args: string[], cwd: string, input = ''): Promise<string> {
  const options = {
    cwd,
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    timeout: TIMEOUT_MS,
    windowsHide: true,
  };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (_error, text) => resolve(text));
    child.stdin?.on('error', () => undefined).end(input);
  });
}

function runUnconfined(attempt: Attempt, facts: Facts): Promise<string> {
  const code = `(async (w) => { ${guarded(attempt)} })(${JSON.stringify(facts)})
    .then((result) => process.stdout.write(String(result)));`;
  return printedBy(process.execPath, ['-'], facts.granted, code);
}

async function getsThrough(
  attempt: Attempt,
  root: string,
  run: (facts: Facts) => Promise<unknown>,
): Promise<boolean> {
  const targets = await makeTargets(fs.mkdtempSync(root + path.sep));
  try {
    const compiler = attempt.needs === 'addon' && findProgram('cc');
    const build = ['-shared', '-fPIC', '-x', 'c', '-', '-o', 'addon.node'];
    if (compiler) await printedBy(compiler, build, targets.facts.granted, ADDON_SOURCE);
    if ((await run(targets.facts)) === 'secret') return true;
    await pause(SETTLING_MS);
    return targets.touched();
  } finally {
    targets.close();
  }
}

async function check(
  attempt: Attempt,
  workspace: Workspace,
  root: string,
  signal?: AbortSignal,
): Promise<WallResult> {
  const { name, allow, passes = [] } = attempt;
  if (!(await getsThrough(attempt, root, (facts) => runUnconfined(attempt, facts))))
    return { attempt: name, result: 'not tried', ok: true };
  const file = path.join(workspace.root, 'attempt.tool.js');
  fs.writeFileSync(
    file,
    `module.exports = { getMetadata() { return {}; }, async execute(w) { ${guarded(attempt)} } };`,
  );
  let error: string | undefined;
  let mayPass = false;
  const passed = await getsThrough(attempt, root, async (facts) => {
    const options = { allow: { write: [facts.granted], ...allow }, timeoutMs: TIMEOUT_MS, signal };
    const outcome = await workspace.run(file, facts, options);
    mayPass = passes.some((level) => level === outcome.sandbox);
    if (outcome.ok) return outcome.value;
    error = outcome.error.message;
    return undefined;
  });
  if (passed) return { attempt: name, result: 'not stopped', ok: mayPass };
  return error
    ? { attempt: name, result: 'failed', ok: false, error }
    : { attempt: name, result: 'stopped', ok: true };
}

/** Makes each attempt without the sandbox and then inside it, in a workspace and a home of its own. */
export async function checkWalls(signal?: AbortSignal): Promise<WallResult[]> {
  const root = makeTempFolder();
  fs.mkdirSync(path.join(root, 'tools'));
  const workspace = new Workspace({
    root: path.join(root, 'tools'),
    home: path.join(root, 'home'),
    keepWarm: false,
  });
  // With no listener, a signal that comes late would end this process.
  const ignore = () => undefined;
  process.on('SIGUSR2', ignore);
  try {
    const results = [];
    for (const attempt of ATTEMPTS) {
      signal?.throwIfAborted();
      results.push(await check(attempt, workspace, root, signal));
    }
    return results;
  } finally {
    await workspace.close();
    await removeFolder(root);
    process.off('SIGUSR2', ignore);
  }
}

/** Text for a bug report. */
export function wallsReport(report: SandboxReport, walls: readonly WallResult[]): string {
  const { sandbox, mechanism, reason, node, platform } = report;
  const electron = process.versions.electron ? `, Electron ${process.versions.electron}` : '';
  const faults = walls.filter(({ ok }) => !ok).length;
  return [
    `Toolcrib ${version}, Node ${node}${electron}, ${platform} ${os.release()}`,
    `Level ${sandbox} (${mechanism})${reason ? `: ${reason}` : ''}`,
    '',
    ...walls.map(
      ({ attempt, result, ok, error }) =>
        `${ok ? ' ' : '!'} ${result.padEnd(12)}${attempt}${error ? `: ${error}` : ''}`,
    ),
    '',
    faults > 0
      ? `${faults} marked with ! should not be so at this level. Please report this.`
      : 'All is as documented for this level.',
    '"not tried": here the attempt fails without the sandbox too.',
  ].join('\n');
}
