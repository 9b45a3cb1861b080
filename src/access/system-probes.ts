import type { Denial } from '../model/outcome';

const FILES = [
  // Which C library: detect-libc, for sharp, and every addon made with napi-rs.
  /^(\/usr)?\/bin\/ldd$/,
  // Which distribution, container or WSL: is-docker, is-wsl and their like.
  /^\/(etc|usr\/lib)\/(os|lsb|alpine)-release$/,
  /^\/(\.dockerenv|run\/\.containerenv|run\/WSL)$/,
  /^\/proc\/(version|sys\/kernel\/osrelease|sys\/fs\/binfmt_misc\/WSLInterop)$/,
  /^\/proc\/(self|\d+)\/(exe|cgroup|mountinfo)$/,
];
const COMMANDS = /^(ldd --version|which ldd|getconf GNU_LIBC_VERSION .*ldd --version 2>&1 \|\| true)$/;

/** Whether ordinary packages try this to learn what system they are on, and do without the answer. */
export function isSystemProbe({ permission, target }: Denial): boolean {
  if (permission === 'run') return COMMANDS.test(target);
  return permission === 'read' && (target === process.execPath || FILES.some((file) => file.test(target)));
}
