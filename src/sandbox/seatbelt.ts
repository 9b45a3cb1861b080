import path from 'node:path';
import { withWatchdog, type Mechanism } from './mechanism';
import { sharesNetwork } from './policy';
import { networkPaths, programPaths } from './system-paths';
import type { SandboxSpec } from './spec';

const SYSTEM = [
  '/usr/lib',
  '/usr/share',
  '/System',
  '/Library/Apple',
  '/private/var/db/timezone',
  '/private/var/db/dyld',
];
const PACKAGE_MANAGERS = ['/opt/homebrew', '/usr/local/opt', '/usr/local/Cellar', '/usr/local/etc/openssl@3'];
const DEVELOPER_TOOLS = ['/Library/Developer', '/Library/Frameworks', '/Applications', '/private/var/select'];
// Not all of /dev, which holds the user's own terminals.
const DEVICES = ['null', 'zero', 'random', 'urandom', 'dtracehelper', 'fd'].map((name) => `/dev/${name}`);

const BASE_SERVICES = [
  'system.opendirectoryd.libinfo',
  'system.notification_center',
  'system.logger',
  'logd',
];
const PROGRAM_SERVICES = [
  'system.opendirectoryd.membership',
  'bsd.dirhelper',
  'fonts',
  'FontObjectsServer',
  'PowerManagement.control',
];
// A browser's processes find each other by a name that ends in the first one's pid.
const BROWSER_PORTS = String.raw`(global-name-regex #"^(com\.google\.[Cc]hrome|org\.chromium)\..*(MachPortRendezvousServer|crashpad)")`;

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
const literal = (file: string) => `(literal ${quoted(file)})`;
const subpath = (file: string) => `(subpath ${quoted(file)})`;
const services = (names: string[]) => names.map((name) => `(global-name "com.apple.${name}")`);

/** A rule without a filter would match everything, so an empty list gives no rule. */
function rule(head: string, filters: readonly string[]): string[] {
  return filters.length > 0 ? [`(${head} ${filters.join(' ')})`] : [];
}

function ancestorsOf(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...ancestorsOf(parent)];
}

function systemPaths({ policy }: SandboxSpec): string[] {
  const application = /^.*?\.app(?=\/)/.exec(process.execPath)?.[0];
  const runtime = [application ?? process.execPath, path.join(process.execPath, '../../lib')];
  const extra = [
    ...(policy.net?.length ? networkPaths() : []),
    ...(policy.run ? [...programPaths(), ...DEVELOPER_TOOLS] : []),
  ].map((file) => file.replace(/^\/etc/, '/private/etc'));
  return [...SYSTEM, ...PACKAGE_MANAGERS, ...runtime, ...extra];
}

/**
 * A deny of one operation beats an allow of its wildcard, even a later one. So hidden folders are left out of each
 * allow rather than denied, and Toolcrib's own folders inside them can be allowed.
 */
function fileRules(spec: SandboxSpec): string[] {
  const { read, write, hidden, ownRead, ownWrite } = spec.files;
  const notHidden = hidden.map((folder) => `(require-not ${subpath(folder)})`).join(' ');
  const open = (file: string) => (notHidden ? `(require-all ${subpath(file)} ${notHidden})` : subpath(file));
  return [
    '(allow file-read-metadata)',
    ...rule('allow file-read*', ['/', spec.policy.cwd].map(literal)),
    ...rule('allow file-read* file-write-data file-ioctl', DEVICES.map(subpath)),
    ...rule('allow file-read*', [...[...systemPaths(spec), ...read].map(open), ...ownRead.map(subpath)]),
    ...rule('allow file-read* file-write*', [...write.map(open), ...ownWrite.map(subpath)]),
    // Renaming a folder above a hidden one would bring it into view.
    ...rule('deny file-write-unlink', [...new Set(hidden.flatMap(ancestorsOf))].map(literal)),
  ];
}

/** What shells, Python and Chrome need. */
function programRules(): string[] {
  // The system gives this extension for the terminals that the sandbox itself opens.
  const ownTerminal = '(require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty"))';
  const graphics = ['IOSurfaceRootUserClient', 'RootDomainUserClient'];
  return [
    '(allow process-exec process-fork pseudo-tty ipc-posix-sem ipc-posix-shm iokit-get-properties)',
    ...rule('allow file-read* file-write* file-ioctl', [
      literal('/dev/ptmx'),
      literal('/dev/tty'),
      ownTerminal,
    ]),
    ...rule('allow mach-lookup', services(PROGRAM_SERVICES)),
    ...rule('allow mach-register mach-lookup', [BROWSER_PORTS]),
    ...rule(
      'allow iokit-open',
      graphics.map((name) => `(iokit-registry-entry-class "${name}")`),
    ),
  ];
}

/** Making a socket is an operation of its own, which no filter on a path matches. */
function unixSocketRules(folder: string): string[] {
  return [
    '(allow system-socket (socket-domain AF_UNIX))',
    `(allow network-bind (local unix-socket ${subpath(folder)}))`,
    `(allow network-outbound (remote unix-socket ${subpath(folder)}))`,
  ];
}

function networkRules({ policy, tmp }: SandboxSpec): string[] {
  const isOpen = sharesNetwork(policy) && !policy.debug;
  // There is no private loopback, and the guest's tunnels and debugger pass through it.
  const address = isOpen ? '"*:*"' : '"localhost:*"';
  const hasHosts = Boolean(policy.net?.length);
  return [
    ...(hasHosts || policy.run ? unixSocketRules(tmp) : []),
    // An unbound socket matches any `local` filter, so only `remote` may limit where a connection goes.
    ...(hasHosts || policy.debug
      ? [
          `(allow network-bind network-inbound (local ip ${address}))`,
          `(allow network-outbound (remote ip ${address}))`,
        ]
      : []),
    // Programs that check a certificate with the system ask trustd.
    ...(hasHosts && policy.run ? rule('allow mach-lookup', services(['trustd.agent'])) : []),
    ...(isOpen ? rule('allow network-outbound', [literal('/private/var/run/mDNSResponder')]) : []),
  ];
}

function seatbeltProfile(spec: SandboxSpec): string {
  return [
    '(version 1)',
    '(deny default)',
    '(allow sysctl-read)',
    '(allow signal process-info* mach-priv-task-port (target same-sandbox))',
    // Electron asks for its parent's name port, which gives no control, and prints an error if it is refused.
    ...(process.versions.electron ? ['(allow mach-task-name)'] : []),
    ...rule('allow mach-lookup', services(BASE_SERVICES)),
    ...(spec.policy.run ? programRules() : rule('allow process-exec', [literal(process.execPath)])),
    ...fileRules(spec),
    ...networkRules(spec),
  ].join('\n');
}

/** Level `os` on macOS. */
export const SEATBELT: Mechanism = {
  name: 'sandbox-exec',
  level: 'os',
  canMount: false,
  wrap: (spec, command, hostFd) =>
    withWatchdog(['/usr/bin/sandbox-exec', '-p', seatbeltProfile(spec), ...command], hostFd),
};
