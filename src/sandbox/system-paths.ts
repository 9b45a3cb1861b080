import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isInside, isInsideAny, outermost } from '../base/paths';
import { extraCertificates } from './certificates';

const LIBRARIES = ['/usr/lib', '/usr/lib64', '/usr/share', '/lib', '/lib64', '/nix/store'];
const IDENTITY = ['ld.so.cache', 'localtime', 'passwd'];
const NETWORK = ['hosts', 'resolv.conf', 'nsswitch.conf', 'ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf'];
const TRUST_STORES = ['pki/ca-trust', 'pki/tls/certs', 'ca-certificates', 'crypto-policies'];
const PROGRAM_SETTINGS = [
  'alternatives',
  'group',
  'fonts',
  'os-release',
  'mime.types',
  'terminfo',
  'chromium.d',
];
// Not all of /usr: containers keep projects in /usr/src.
const PROGRAM_FOLDERS = ['bin', 'sbin', 'lib', 'libexec', 'include', 'share'];

const inEtc = (names: string[]) => names.map((name) => `/etc/${name}`);

export function foldersOnPath(): string[] {
  return (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

/** The program of this name on PATH. A project's own node_modules/.bin does not count. */
export function findProgram(name: string, fallbackFolders: readonly string[] = []): string | undefined {
  const folders = foldersOnPath().filter((folder) => !folder.split(path.sep).includes('node_modules'));
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return [...folders, ...fallbackFolders].map((folder) => path.join(folder, file)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

const isNarrowerThanHome = (folder: string) => !isInside(os.homedir(), folder);

/** What this process's own Node needs to start again, wherever it is installed. */
export function runtimePaths(): string[] {
  const mapped = fs.readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so(\.\d+)*$/gm) ?? [];
  const libraries = [...new Set(mapped)].map((file) =>
    isNarrowerThanHome(path.dirname(file)) ? path.dirname(file) : file,
  );
  const executable = process.versions.electron ? path.dirname(process.execPath) : process.execPath;
  const extra = [executable, ...libraries].filter((file) => !isInsideAny(file, LIBRARIES));
  return [...LIBRARIES, ...inEtc(IDENTITY), ...outermost(extra)];
}

export function networkPaths(): string[] {
  const certificates = extraCertificates();
  return [...inEtc([...NETWORK, ...TRUST_STORES]), ...(certificates ? [certificates] : [])];
}

/** A folder on PATH, with what its programs load: the libraries beside a `bin`, the versions behind `shims`. */
function installationOf(folder: string): string[] {
  const parent = path.dirname(folder);
  if (path.basename(folder) === 'shims') return [folder, parent];
  if (path.basename(folder) !== 'bin') return [folder];
  return [folder, ...['lib', 'libexec', 'pyvenv.cfg'].map((name) => path.join(parent, name))];
}

/** The system, and what is on PATH: what a started program sees. */
export function programPaths(): string[] {
  const system = ['/usr', '/usr/local'].flatMap((root) => PROGRAM_FOLDERS.map((name) => `${root}/${name}`));
  const installed = foldersOnPath()
    .map((folder) => path.resolve(folder))
    .flatMap(installationOf)
    .filter(isNarrowerThanHome);
  return ['/bin', '/sbin', ...system, ...inEtc([...PROGRAM_SETTINGS, ...NETWORK]), ...installed];
}
