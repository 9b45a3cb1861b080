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
  '/dev',
];
const PACKAGE_MANAGERS = ['/opt/homebrew', '/usr/local/opt', '/usr/local/Cellar', '/usr/local/etc/openssl@3'];
const DEVELOPER_TOOLS = ['/Library/Developer', '/Library/Frameworks', '/Applications', '/private/var/select'];

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;

/** A rule without a filter would match every file, so an empty list gives no rule. */
function rule(head: string, paths: readonly string[]): string[] {
  return paths.length > 0 ? [`(${head} ${paths.map((file) => `(subpath ${quoted(file)})`).join(' ')})`] : [];
}

/** The last rule that matches decides. */
function seatbeltProfile({ policy, files, tmp }: SandboxSpec): string {
  const application = /^.*?\.app(?=\/)/.exec(process.execPath)?.[0];
  const runtime = [application ?? process.execPath, path.join(process.execPath, '../../lib')];
  const extra = [
    ...(policy.net?.length ? networkPaths() : []),
    ...(policy.run ? [...programPaths(), ...DEVELOPER_TOOLS] : []),
  ];
  const system = [
    ...SYSTEM,
    ...PACKAGE_MANAGERS,
    ...runtime,
    ...extra.map((file) => file.replace(/^\/etc/, '/private/etc')),
  ];
  return [
    '(version 1)',
    '(deny default)',
    '(allow sysctl-read file-read-metadata)',
    '(allow signal process-info* (target same-sandbox))',
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    policy.run
      ? '(allow process-exec process-fork)'
      : `(allow process-exec (literal ${quoted(process.execPath)}))`,
    `(allow file-read* (literal "/") (literal ${quoted(policy.cwd)}))`,
    '(allow file-write-data (literal "/dev/null"))',
    ...rule('allow file-read*', [...system, ...files.read]),
    ...rule('allow file-read* file-write*', files.write),
    ...rule('deny file-read-data file-write*', files.hidden),
    ...rule('allow file-read*', files.ownRead),
    ...rule('allow file-read* file-write*', files.ownWrite),
    ...(policy.net?.length ? rule('allow network-outbound', [tmp]) : []),
    // There is no private loopback, and the guest's tunnels and debugger pass through it.
    ...(policy.net?.length || policy.debug
      ? ['(allow network* (local ip "localhost:*") (remote ip "localhost:*"))']
      : []),
    ...(sharesNetwork(policy) && !policy.debug
      ? [
          '(allow network* (local ip) (remote ip))',
          '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
        ]
      : []),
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
