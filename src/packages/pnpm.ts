import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { namesProxy, type ProxySettings } from '../model/proxy';
import { certificateVariables } from '../sandbox/certificates';
import { shippedFile } from '../shipped';
import { namesIn } from '../store/disk';
import type { InstallerOptions } from './installer';
import { machineSettingsFile } from './npmrc';
import { variablesForSettings } from './npmrc-variables';
import { tryOr } from '../base/errors';

const SILENCE_MS = 30_000;
const KEPT_OUTPUT = 4000;

// Flags outrank every settings file, so nothing that the user has configured can undo these.
const FLAGS = [
  // No code runs, and only registries are asked.
  '--ignore-scripts',
  '--ignore-pnpmfile',
  '--ignore-workspace',
  '--config.block-exotic-subdeps=true',
  '--config.manage-package-manager-versions=false',
  '--config.update-notifier=false',
  '--config.side-effects-cache=false',
  // Plain copies in one folder, which can be moved and mounted. Cloning would need a native addon.
  '--config.node-linker=hoisted',
  '--package-import-method=copy',
  '--config.enable-global-virtual-store=false',
  '--config.enable-modules-dir=true',
  '--modules-dir=node_modules',
  '--virtual-store-dir=node_modules/.pnpm',
  '--lockfile-dir=.',
  '--config.lockfile=true',
  '--config.git-branch-lockfile=false',
  '--config.dedupe-peers=false',
  '--no-global',
  '--prod',
  '--config.strict-dep-builds=false',
  // By default a failing registry is retried for over a minute.
  '--fetch-retries=1',
  '--fetch-retry-mintimeout=500',
  '--fetch-retry-maxtimeout=500',
  '--reporter=ndjson',
  '--loglevel=info',
];

export interface PnpmOptions extends InstallerOptions {
  cacheFolder: string;
  signal?: AbortSignal;
  /** Installs exactly the folder's lockfile, or asks the registry again about each package in it. */
  lockfile?: 'frozen' | 'fix';
  /** Writes the lockfile, and downloads nothing. */
  resolveOnly?: boolean;
}

export interface PnpmEnd {
  ok: boolean;
  /** Set where it was stopped after this long without a sign of life. */
  silentMs?: number;
  /** What it printed besides events, else how it ended. */
  output: string;
}

/** The user's own variables and .npmrc outrank these. */
function proxyVariables(env: NodeJS.ProcessEnv, proxy?: ProxySettings): NodeJS.ProcessEnv {
  if (!proxy || namesProxy(env)) return {};
  const direct = ['localhost', '127.0.0.1', ...proxy.except.map((host) => host.replace(/^\*?\./, ''))];
  if (direct.includes('*')) return {};
  return { https_proxy: proxy.url, http_proxy: proxy.url, no_proxy: direct.join(',') };
}

function environmentFrom(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // A package manager that started this process may have left its own project's folder here.
  const inherited = Object.entries(env).filter(
    ([name]) => !/^npm_config_(workspace_dir|dir|filter)$/i.test(name),
  );
  const machineSettings = machineSettingsFile(env);
  return {
    ...Object.fromEntries(inherited),
    ...(machineSettings && { npm_config_globalconfig: machineSettings }),
    ...variablesForSettings(env),
    ...certificateVariables(env),
    ELECTRON_RUN_AS_NODE: '1',
  };
}

/** pnpm's store keeps a link to every folder it has installed into, and each of those is soon moved or removed. */
function forgetMovedFolders(store: string): void {
  const links = path.join(store, 'v10', 'projects');
  for (const link of namesIn(links).map((name) => path.join(links, name))) {
    if (!fs.existsSync(link)) fs.unlink(link, () => {});
  }
}

/** Runs `pnpm install` in a folder. It settles only once the process is gone, also when cancelled. */
export function runPnpm(
  folder: string,
  onEvent: (event: unknown) => void,
  {
    cacheFolder,
    signal,
    silenceMs = SILENCE_MS,
    env = process.env,
    proxyOf,
    lockfile,
    resolveOnly,
  }: PnpmOptions,
): Promise<PnpmEnd> {
  signal?.throwIfAborted();
  const store = path.join(cacheFolder, 'store');
  forgetMovedFolders(store);
  const folderFlags = [
    `--store-dir=${store}`,
    `--config.cache-dir=${path.join(cacheFolder, 'metadata')}`,
    `--config.state-dir=${path.join(cacheFolder, 'state')}`,
  ];
  const modeFlags = [
    resolveOnly ? '--lockfile-only' : '--no-lockfile-only',
    lockfile === 'frozen' ? '--frozen-lockfile' : '--no-frozen-lockfile',
    ...(lockfile === 'fix' ? ['--fix-lockfile'] : []),
  ];
  const args = [shippedFile('pnpm', 'entry.js'), 'install', ...FLAGS, ...modeFlags, ...folderFlags];
  const child = spawn(process.execPath, args, {
    cwd: folder,
    env: { ...environmentFrom(env), ...proxyVariables(env, proxyOf?.()) },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    // Out of the terminal's process group, so that Ctrl-C is a cancellation and not a failed install.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });

  let output = '';
  let silentMs: number | undefined;
  const keep = (text: string) => (output = (output + text).slice(-KEPT_OUTPUT));
  const kill = () => child.kill('SIGKILL');
  const silence = setTimeout(() => {
    silentMs = silenceMs;
    kill();
  }, silenceMs);
  signal?.addEventListener('abort', kill);
  child.on('message', () => silence.refresh());
  child.on('error', (error) => keep(error.message));
  child.stderr?.setEncoding('utf8').on('data', keep);
  if (child.stdout) {
    createInterface({ input: child.stdout }).on('line', (line) => {
      silence.refresh();
      const event: unknown = tryOr(() => JSON.parse(line), undefined);
      if (event === undefined) keep(`${line}\n`);
      else onEvent(event);
    });
  }

  return new Promise((resolve) => {
    child.on('close', (code, killedBy) => {
      clearTimeout(silence);
      signal?.removeEventListener('abort', kill);
      resolve({
        ok: code === 0,
        silentMs,
        output: output.trim() || `pnpm ended with ${killedBy ?? `code ${code}`}`,
      });
    });
  });
}
