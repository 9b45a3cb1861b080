import fs from 'node:fs/promises';
import path from 'node:path';
import { shippedFile } from '../../../shipped';
import { explainWriteFault, replaceFile } from '../../../store/disk';

interface Launch {
  home: string;
  /** The editor's own Node. */
  runtime: string;
  cli: string;
}

const NOTICE = 'The Toolcrib extension writes this file whenever it starts.';
const GONE =
  'toolcrib: the editor or the extension has moved. Open the Toolcrib view once to renew this launcher.';

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** The path, then a pattern for later versions of it: an update replaces the folder, whose name has the version. */
function candidates(file: string, version: RegExp): string {
  return `${quoted(file)} ${file.split(version).map(quoted).join('*')}`;
}

export function shellLauncher({ home, runtime, cli }: Launch): string {
  return `#!/bin/sh
# ${NOTICE}
pick() {
  found=$1
  [ -f "$found" ] && return
  for file; do
    if [ -f "$file" ] && { [ ! -f "$found" ] || [ "$file" -nt "$found" ]; }; then found=$file; fi
  done
}
pick ${candidates(cli, /(?<=toolcrib\.toolcrib-)[^/]+/)}
cli=$found
pick ${candidates(runtime, /[\da-f]{40}|(?<=code-server-)\d[^/]*/)}
[ -f "$found" ] || found=$(command -v node)
if [ ! -f "$cli" ] || [ ! -f "$found" ]; then
  echo ${quoted(GONE)} >&2
  exit 1
fi
[ -n "$TOOLCRIB_HOME" ] || TOOLCRIB_HOME=${quoted(home)}
export TOOLCRIB_HOME ELECTRON_RUN_AS_NODE=1
exec "$found" "$cli" "$@"
`;
}

function batchLauncher({ home, runtime, cli }: Launch): string {
  const literal = (text: string) => text.replaceAll('%', '%%');
  const extensions = path.resolve(cli, '..', '..', '..');
  return [
    '@echo off',
    `rem ${NOTICE}`,
    'setlocal',
    'chcp 65001 >nul <nul',
    `set "cli=${literal(cli)}"`,
    `if not exist "%cli%" for /d %%d in ("${literal(extensions)}\\toolcrib.toolcrib-*") do set "cli=%%d\\dist\\cli.js"`,
    `if not exist "%cli%" (echo ${GONE} 1>&2 & exit /b 1)`,
    `if not defined TOOLCRIB_HOME set "TOOLCRIB_HOME=${literal(home)}"`,
    'set ELECTRON_RUN_AS_NODE=1',
    `"${literal(runtime)}" "%cli%" %*`,
    '',
  ].join('\r\n');
}

/** Keeps a command in TOOLCRIB_HOME that runs the command line with the editor's Node. Gives its path. */
export async function writeLauncher(home: string): Promise<string> {
  const isWindows = process.platform === 'win32';
  const file = path.join(home, 'bin', isWindows ? 'toolcrib.cmd' : 'toolcrib');
  const launch = { home, runtime: process.execPath, cli: shippedFile('cli.js') };
  const text = isWindows ? batchLauncher(launch) : shellLauncher(launch);
  if ((await fs.readFile(file, 'utf8').catch(() => '')) === text) return file;
  try {
    await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await replaceFile(file, text, { mode: 0o700 });
  } catch (error) {
    throw explainWriteFault(error, file);
  }
  return file;
}
