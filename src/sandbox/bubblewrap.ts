import fs from 'node:fs';
import path from 'node:path';
import { isInside, isInsideAny, outermost } from '../base/paths';
import { realPathOf } from '../base/real-path';
import type { SandboxLevel } from '../model/outcome';
import { loaderLinks } from './loader-links';
import type { Mechanism, Obstacle } from './mechanism';
import { isBrokered, sharesNetwork } from './policy';
import { unixSocketFilter } from './seccomp';
import { findProgram, networkPaths, programPaths, runtimePaths } from './system-paths';
import type { SandboxSpec } from './spec';

const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--new-session', '--die-with-parent'];
// Chromium and others refuse to run as root, and a guest has no use for being it.
const NOT_ROOT = ['--unshare-user', '--uid', '1000', '--gid', '1000'];

interface Mount {
  target: string;
  args: string[];
}

const bind = (flag: string, source: string, target = source): Mount => ({
  target,
  args: [flag, source, target],
});

/** Level `os` on Linux. */
export class Bubblewrap implements Mechanism {
  readonly name = 'bubblewrap';
  readonly canMount = true;
  private readonly runtime = runtimePaths();
  private readonly links = loaderLinks(process.execPath);

  private constructor(
    readonly program: string,
    readonly level: SandboxLevel = 'os',
  ) {}

  static find(): Bubblewrap | Obstacle {
    const program = findProgram('bwrap', ['/usr/bin']);
    if (program) return new Bubblewrap(program);
    return {
      reason: 'bubblewrap is not installed.',
      hint: 'Install it with `sudo apt-get install bubblewrap` or `sudo dnf install bubblewrap`.',
    };
  }

  /** What to do about the error that it printed, where that is a known one. */
  static hintFor(output: string): string | undefined {
    if (/mount proc/i.test(output))
      return 'This container hides parts of /proc, so no new one can be mounted. In Docker, add `--security-opt systempaths=unconfined`.';
    if (/execvp|shared libraries/.test(output))
      return `A file that ${process.execPath} needs to start is missing inside the sandbox. Use another build of the editor or of Node, and report this one.`;
    if (!/namespace|[ug]id map|RTM_NEW|not permitted|permission denied/i.test(output)) return undefined;
    return (
      'It needs unprivileged user namespaces. On Ubuntu 24.04 or later, give bwrap an AppArmor profile that ' +
      'allows `userns`; in a container, use a seccomp profile that allows them.'
    );
  }

  /** It shows the machine's own /proc, since a container may refuse a new one. */
  weakened(): Bubblewrap {
    return new Bubblewrap(this.program, 'process');
  }

  /** Programs and the broker need Unix sockets. Nothing else does. */
  input({ policy }: SandboxSpec): Buffer | undefined {
    return policy.run || isBrokered(policy) ? undefined : unixSocketFilter();
  }

  wrap(spec: SandboxSpec, command: readonly string[], hostFd: number): string[] {
    const { policy, files } = spec;
    const system = this.systemPaths(spec);
    const masked = files.hidden.filter((folder) =>
      isInsideAny(folder, [...files.read, ...files.write, ...system]),
    );
    const mounts: Mount[] = [
      ...system.map(systemMount),
      this.level === 'os' ? { target: '/proc', args: ['--proc', '/proc'] } : bind('--ro-bind', '/proc'),
      { target: '/dev', args: ['--dev', '/dev'] },
      ...(policy.run ? [bind('--bind', spec.tmp, '/dev/shm')] : []),
      ...files.read.map((file) => bind('--ro-bind', file)),
      ...files.write.map((file) => bind('--bind', file)),
      ...masked.flatMap((folder) => mask(folder, files.write)),
      ...files.ownRead.map((file) => bind('--ro-bind', file)),
      ...files.ownWrite.map((file) => bind('--bind', file)),
      ...(policy.mounts ?? []).map(({ source, target }) => bind('--bind', source, target)),
      ...Object.entries(spec.aliases).map(([link, real]) => ({
        target: link,
        args: ['--symlink', real, link],
      })),
    ];
    const isMounted = (file: string) => mounts.some(({ target }) => isInside(file, target));
    for (const [link, text] of this.links)
      if (!isMounted(link)) mounts.push({ target: link, args: ['--symlink', text, link] });
    // Only at level os are programs offered the broker.
    const programsConnect = this.level !== 'os' && policy.run && isBrokered(policy);
    const needsCwd = !isMounted(policy.cwd);
    // What bubblewrap builds in memory is writable, and a write there would succeed and vanish.
    const scratch = [...masked, '/dev', ...(mounts.some(({ target }) => target === '/') ? [] : ['/'])];
    return [
      this.program,
      ...ISOLATION,
      ...(process.getuid?.() === 0 ? NOT_ROOT : []),
      ...(sharesNetwork(policy) || programsConnect ? ['--share-net'] : []),
      ...(this.input(spec) ? ['--seccomp', String(hostFd)] : []),
      ...mounts.sort((a, b) => a.target.length - b.target.length).flatMap(({ args }) => args),
      ...(needsCwd ? ['--dir', policy.cwd] : []),
      ...scratch.flatMap((folder) => ['--remount-ro', folder]),
      ...['--chdir', policy.cwd, '--', ...command],
    ];
  }

  private systemPaths({ policy, files }: SandboxSpec): string[] {
    const wanted = [
      ...this.runtime,
      ...(policy.net?.length ? networkPaths() : []),
      ...(policy.run ? programPaths() : []),
    ];
    const covered = [...files.read, ...files.write, ...files.hidden];
    return outermost(wanted).filter((file) => !isInsideAny(file, covered) && fs.existsSync(file));
  }
}

function systemMount(file: string): Mount {
  // /lib and /bin are usually links into /usr, and a link costs less than a mount.
  const isUsrLink = path.dirname(file) === '/' && realPathOf(file) === `/usr${file}`;
  return isUsrLink ? { target: file, args: ['--symlink', `/usr${file}`, file] } : bind('--ro-bind', file);
}

/** Covers a folder. Its writable parents become mount points, which cannot be renamed to put a forgery in its place. */
function mask(folder: string, writable: readonly string[]): Mount[] {
  const mounts = [{ target: folder, args: ['--tmpfs', folder] }];
  for (let parent = path.dirname(folder); isInsideAny(parent, writable); parent = path.dirname(parent)) {
    if (writable.includes(parent)) break;
    mounts.push(bind('--bind', parent));
  }
  return mounts;
}
