import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { systemCodeOf, tryOr } from '../base/errors';
import { shortHash } from '../base/hash';
import { fieldsOf, isRecord, tryParse } from '../base/json';
import { MIB } from '../base/limits';
import { isInside } from '../base/paths';
import { statOf } from '../base/real-path';
import type { LoggedCall } from '../model/logged-call';
import { explainWriteFault, makePrivateFolder, namesIn, wholeLines, withDescriptor } from './disk';

// Each process appends to segments of its own, so no call waits for a lock. A segment's first line has the
// version and the workspace; each further line is one call.

const VERSION = 1;
const EXTENSION = '.jsonl';
const HEADER_BYTES = 16 * 1024;
/** Small calls share a write, up to about this much. */
const WRITE_CHARACTERS = 32 * 1024;

/** For each workspace. docs/calls.md explains these. */
export const CALL_LOG_LIMITS = { bytes: 8 * MIB, segmentBytes: MIB, segments: 200, days: 30 } as const;

interface Segment {
  workspace: string;
  /** How much of the file `calls` holds. */
  offset: number;
  calls: LoggedCall[];
}

export const callLogFolder = (home: string): string => path.join(home, 'calls');

function isCall(call: unknown): call is LoggedCall {
  if (!isRecord(call) || [call.id, call.at, call.tool, call.source].some((part) => typeof part !== 'string'))
    return false;
  const { ok, error } = fieldsOf(call.outcome);
  const { code, message, hint } = fieldsOf(error);
  return ok === true || [code, message, hint].every((part) => typeof part === 'string');
}

const linesIn = (file: string, from: number, length: number) =>
  withDescriptor(file, (descriptor) => wholeLines(descriptor, from, length));

/** One workspace's calls on disk. The caller masks them and bounds their size. */
export class CallLog {
  private readonly folder: string;
  private readonly prefix: string;
  private readonly segments = new Map<string, Segment>();
  private writing: { file: string; bytes: number } | undefined;

  constructor(
    home: string,
    private readonly root: string,
  ) {
    this.folder = callLogFolder(home);
    this.prefix = `${shortHash(root)}-`;
  }

  append(...calls: LoggedCall[]): void {
    try {
      let lines = '';
      for (const [at, call] of calls.entries()) {
        lines += `${JSON.stringify(call)}\n`;
        if (lines.length < WRITE_CHARACTERS && at < calls.length - 1) continue;
        if (!this.appendToSegment(lines)) this.startSegment(lines);
        lines = '';
      }
    } catch (error) {
      // The segment may now end in half a line.
      this.writing = undefined;
      throw explainWriteFault(error, this.folder);
    }
  }

  /**
   * Newest first, and the same object for a call each time. A server that was started on a folder above or below
   * this one serves some of the same scripts, so those calls are here too.
   */
  read(): LoggedCall[] {
    const names = new Set(this.names());
    for (const name of this.segments.keys()) if (!names.has(name)) this.segments.delete(name);
    const calls = [...names].flatMap((name) => tryOr(() => this.callsIn(name), []));
    return calls.reverse().sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  }

  /** Removes this folder's calls, and those of the folders in it. */
  clear(): void {
    for (const name of this.names()) {
      const workspace = tryOr(() => this.segmentOf(name)?.workspace, undefined);
      if (workspace && isInside(workspace, this.root)) fs.rmSync(this.fileOf(name), { force: true });
    }
  }

  private names(): string[] {
    return namesIn(this.folder)
      .filter((name) => name.endsWith(EXTENSION))
      .sort();
  }

  private fileOf(name: string): string {
    return path.join(this.folder, name);
  }

  /** Undefined where it is damaged, or from a newer Toolcrib. */
  private segmentOf(name: string): Segment | undefined {
    if (!this.segments.has(name)) {
      const head = linesIn(this.fileOf(name), 0, HEADER_BYTES);
      const offset = head.indexOf('\n') + 1;
      const { version, workspace } = fieldsOf(tryParse(head.toString('utf8', 0, offset)));
      if (version === VERSION && typeof workspace === 'string')
        this.segments.set(name, { workspace, offset, calls: [] });
    }
    return this.segments.get(name);
  }

  private callsIn(name: string): LoggedCall[] {
    const segment = this.segmentOf(name);
    if (!segment) return [];
    const isOurs = isInside(segment.workspace, this.root);
    if (!isOurs && !isInside(this.root, segment.workspace)) return [];
    const file = this.fileOf(name);
    const unread = Math.min(fs.statSync(file).size, CALL_LOG_LIMITS.bytes) - segment.offset;
    if (unread > 0) {
      const lines = linesIn(file, segment.offset, unread);
      segment.offset += lines.length;
      for (const call of lines.toString().split('\n').filter(Boolean).map(tryParse)) {
        if (isCall(call) && (isOurs || (call.file && isInside(call.file, this.root))))
          segment.calls.push(call);
      }
    }
    return segment.calls;
  }

  /** False where there is no segment with room, as after another process has cleared the log. */
  private appendToSegment(line: string): boolean {
    const { writing } = this;
    if (!writing || (writing.bytes += Buffer.byteLength(line)) > CALL_LOG_LIMITS.segmentBytes) return false;
    try {
      const descriptor = fs.openSync(writing.file, fs.constants.O_WRONLY | fs.constants.O_APPEND);
      try {
        fs.writeFileSync(descriptor, line);
      } finally {
        fs.closeSync(descriptor);
      }
      return true;
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') return false;
      throw error;
    }
  }

  private startSegment(line: string): void {
    makePrivateFolder(this.folder);
    this.dropOldSegments();
    const file = this.fileOf(`${this.prefix}${Date.now()}-${randomBytes(4).toString('hex')}${EXTENSION}`);
    const text = `${JSON.stringify({ version: VERSION, workspace: this.root })}\n${line}`;
    fs.writeFileSync(file, text, { mode: 0o600, flag: 'wx' });
    this.writing = { file, bytes: Buffer.byteLength(text) };
  }

  /** Leaves room for one more. Another workspace's go only by age. */
  private dropOldSegments(): void {
    const { bytes, segmentBytes, segments, days } = CALL_LOG_LIMITS;
    const found = this.names().flatMap((name) => {
      const stats = statOf(this.fileOf(name));
      return stats?.isFile() ? [{ name, size: stats.size, changedAt: stats.mtimeMs }] : [];
    });
    let [keptBytes, kept] = [segmentBytes as number, 1];
    for (const { name, size, changedAt } of found.reverse().sort((a, b) => b.changedAt - a.changedAt)) {
      const isOver = name.startsWith(this.prefix) && ((keptBytes += size) > bytes || ++kept > segments);
      if (isOver || Date.now() - changedAt > days * 86_400_000)
        tryOr(() => fs.rmSync(this.fileOf(name)), undefined);
    }
  }
}
