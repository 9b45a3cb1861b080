import { statOf } from '../base/real-path';
import { LIMITS } from '../base/limits';
import { looseSpelling } from '../model/exported-tools';
import type { Script } from '../model/script';
import { FileSnapshot, stampOf } from '../store/file-snapshot';
import type { Inquiries } from './inquiries';
import type { ScriptReader } from './reader';

// A file older than this cannot be saved again without its timestamps changing.
const SETTLED_MS = 2000;

export interface Saved {
  script: Script;
  source: FileSnapshot;
}

const exportsOf = (script: Script) =>
  [script.export ?? '', ...(script.otherExports ?? [])].map(looseSpelling);

/** What is known of one file, which is read again only when it has changed. */
export class SourceFile {
  /** The scripts on disk. */
  saved: Saved[] = [];
  /** The scripts as the user sees them, which are those of the unsaved text where there is any. */
  shown: Script[] = [];
  /** Rises whenever its text, saved or not, may have changed. */
  revision = 0;
  private looksLikeScript = false;
  /** All that is kept of a file that is no script, as most are. */
  private stamp?: string;
  private draft?: string;
  private lastGood: Script[] = [];
  /** Those of `saved` that its syntax shows. */
  private written: Saved[] = [];
  private reported?: Script[];

  constructor(
    readonly file: string,
    private readonly reader: ScriptReader,
    private readonly inquiries: Inquiries,
  ) {}

  /** Whether it is a script or looks like one, as those do that are of a kind that is not run. */
  get isCandidate(): boolean {
    return this.looksLikeScript || this.shown.length > 0;
  }

  /** Whether what a guest reported of it is no longer what `saved` has. */
  get isOutdated(): boolean {
    return this.inquiries.scriptsOf(this.file) !== this.reported;
  }

  async update(unsavedText?: (file: string) => string | undefined): Promise<void> {
    await this.readDisk();
    this.addReported();
    await this.readDraft(unsavedText?.(this.file));
  }

  private isCurrent(): boolean {
    if (this.saved[0]) return this.saved[0].source.isCurrent();
    return !!this.stamp && this.stamp === stampOf(statOf(this.file));
  }

  private async readDisk(): Promise<void> {
    if (this.isCurrent()) return;
    const readAt = Date.now();
    const source = new FileSnapshot(this.file, LIMITS.sourceBytes);
    const found = await this.reader.readSaved(source, this.lastGood);
    const scripts = found ?? [];
    this.looksLikeScript = !!found;
    this.revision++;
    this.saved = this.written = scripts.map((script) => ({ script, source }));
    this.reported = undefined;
    if (scripts.length > 0) this.lastGood = scripts;
    const isSettled =
      source.stats && readAt - Math.max(source.stats.mtimeMs, source.stats.ctimeMs) > SETTLED_MS;
    this.stamp = scripts.length === 0 && isSettled ? stampOf(source.stats) : undefined;
  }

  /** What a guest found beyond the scripts that the syntax shows. */
  private addReported(): void {
    const reported = this.inquiries.scriptsOf(this.file);
    if (reported === this.reported) return;
    this.reported = reported;
    const source = this.saved[0]?.source ?? new FileSnapshot(this.file, LIMITS.sourceBytes);
    const shown = new Set(this.written.flatMap(({ script }) => exportsOf(script)));
    const added = (reported ?? []).filter((script) => !exportsOf(script).some((one) => shown.has(one)));
    this.saved = [...this.written, ...added.map((script) => ({ script, source }))];
    this.stamp = undefined;
  }

  private async readDraft(text: string | undefined): Promise<void> {
    const previous = this.shown.length > 0 ? this.shown : this.lastGood;
    if (text === undefined) this.shown = this.saved.map(({ script }) => script);
    else if (text !== this.draft) this.shown = await this.reader.readText(this.file, text, previous);
    if (text !== this.draft) this.revision++;
    this.draft = text;
  }
}
