import { execFile } from 'node:child_process';
import { windowsProgram } from '../base/windows';
import { memoryOf, SYSTEM_PROGRAM } from './process-tree';

const KIB = 1024;

/** Bytes by the id of the process that leads a group. */
type Listing = Map<number, number>;

function output(program: string, args: string[]): Promise<string> {
  return new Promise((resolve) => execFile(program, args, SYSTEM_PROGRAM, (_error, text) => resolve(text)));
}

function totals(rows: (string | undefined)[][]): Listing {
  const listing: Listing = new Map();
  for (const [id, kib] of rows)
    listing.set(Number(id), (listing.get(Number(id)) ?? 0) + Number(kib?.replace(/\D/g, '') ?? 0) * KIB);
  return listing;
}

export async function listProcesses(): Promise<Listing> {
  if (process.platform === 'win32') {
    const rows = (await output(windowsProgram('tasklist.exe'), ['/fo', 'csv', '/nh'])).split('\n');
    return totals(rows.map((row) => row.split('","')).map((fields) => [fields[1], fields[4]]));
  }
  const rows = (await output('/bin/ps', ['-axo', 'pgid=,rss='])).split('\n');
  return totals(rows.map((row) => row.trim().split(/\s+/)));
}

/** Measures guests. Where that takes a program, one run of it serves them all. */
export class MemoryMeter {
  private latest: { startedAt: number; listing: Promise<Listing> } | undefined;

  constructor(private readonly list = process.platform === 'linux' ? undefined : listProcesses) {}

  /** What a process and its descendants hold, as of at most `mostAgeMs` ago. */
  async bytesOf(pid: number, mostAgeMs = 0): Promise<number> {
    if (!this.list) return memoryOf(pid);
    const oldest = performance.now() - mostAgeMs;
    await this.latest?.listing;
    if (!this.latest || this.latest.startedAt < oldest)
      this.latest = { startedAt: performance.now(), listing: this.list() };
    return (await this.latest.listing).get(pid) ?? 0;
  }
}
