import type { Observer } from '../model/outcome';
import type { Dependencies } from './record';

/** The fields that Toolcrib reads from a line of pnpm's ndjson reporter. */
export interface PnpmEvent {
  name?: string;
  level?: string;
  message?: string;
  status?: string;
  packageId?: string;
  code?: string;
  err?: { code?: string; message?: string };
  package?: { name?: string; bareSpecifier?: string };
  packageMeta?: { 'dist-tags'?: { latest?: string } };
  pkgsStack?: { name: string; version: string }[];
}

/** `name` from `name@1.2.3` or `@scope/name@1.2.3(peer@4)`. */
export function nameInPackageId(id: string): string {
  return /^@?[^@]+/.exec(id)?.[0] ?? id;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]+@/gi, '$1');
}

/** Follows one install: passes on its progress, and remembers what explains a failure. */
export class InstallReport {
  error?: PnpmEvent;
  private readonly resolved = new Set<string>();
  private readonly fetched = new Set<string>();
  private readonly title: string;

  constructor(
    private readonly dependencies: Dependencies,
    private readonly observer: Observer,
    verb = 'Installing',
  ) {
    this.title = `${verb} ${Object.keys(dependencies).join(', ')}`;
    observer.onProgress?.({ message: this.title });
  }

  add(line: unknown): void {
    const event = (line ?? {}) as PnpmEvent;
    if (event.level === 'error') this.error ??= event;
    if (event.name !== 'pnpm:progress' || !event.packageId) return;
    if (event.status === 'resolved') this.resolved.add(event.packageId);
    if (event.status !== 'fetched' && event.status !== 'found_in_store') return;
    this.fetched.add(event.packageId);
    const step = this.fetched.size;
    this.observer.onProgress?.({ step, total: Math.max(step, this.resolved.size), message: this.title });
  }

  /** The packages that the install was still waiting for, as nearly as can be told. */
  unfinished(): string[] {
    const found = new Set([...this.resolved].map(nameInPackageId));
    const declared = Object.entries(this.dependencies);
    const label = ([name, range]: [string, string]) => `${name}@${range}`;
    const waiting = [
      ...declared.filter(([name]) => !found.has(name)).map(label),
      ...[...this.resolved].filter((id) => !this.fetched.has(id)),
    ];
    return waiting.length > 0 ? waiting : declared.map(label);
  }
}
