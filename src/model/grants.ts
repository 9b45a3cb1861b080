/** What a script may do beyond the default, which is nothing. */
export interface Grants {
  read: readonly string[];
  /** These may be read too. */
  write: readonly string[];
  net: readonly string[];
  run: boolean;
  /** Packages whose install scripts may run. */
  build: readonly string[];
}

export const NO_GRANTS: Grants = { read: [], write: [], net: [], run: false, build: [] };

export interface ScriptLimits {
  timeoutMs?: number;
  memoryMiB?: number;
}

export type StoredGrants = Grants & ScriptLimits;

export function uniteGrants(first: Grants, second: Partial<Grants>): Grants {
  const both = (key: Exclude<keyof Grants, 'run'>) => [...new Set([...first[key], ...(second[key] ?? [])])];
  return {
    read: both('read'),
    write: both('write'),
    net: both('net'),
    run: first.run || second.run === true,
    build: both('build'),
  };
}

export function grantsAnything({ read, write, net, run, build }: Grants): boolean {
  return run || read.length + write.length + net.length + build.length > 0;
}

/** Only those that grant something. */
export function compactGrants(grants: Partial<Grants>): Partial<Grants> {
  const entries = Object.entries(grants);
  return Object.fromEntries(entries.filter(([, grant]) => (Array.isArray(grant) ? grant.length > 0 : grant)));
}
