import { statOf } from '../base/real-path';
import { LIMITS } from '../base/limits';
import type { Script } from '../model/script';
import { FileSnapshot, stampOf } from '../store/file-snapshot';
import type { ScriptReader } from './reader';

// A file older than this cannot be saved again without its timestamps changing.
const SETTLED_MS = 2000;

export interface Saved {
  script: Script;
  source: FileSnapshot;
}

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

  constructor(
    readonly file: string,
    private readonly reader: ScriptReader,
  ) {}

  /** Whether it is a script or looks like one, as those do that are of a kind that is not run. */
  get isCandidate(): boolean {
    return this.looksLikeScript || this.shown.length > 0;
  }

  async update(unsavedText?: (file: string) => string | undefined): Promise<void> {
    await this.readDisk();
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
    this.saved = scripts.map((script) => ({ script, source }));
    if (scripts.length > 0) this.lastGood = scripts;
    const isSettled =
      source.stats && readAt - Math.max(source.stats.mtimeMs, source.stats.ctimeMs) > SETTLED_MS;
    this.stamp = scripts.length === 0 && isSettled ? stampOf(source.stats) : undefined;
  }

  private async readDraft(text: string | undefined): Promise<void> {
    const previous = this.shown.length > 0 ? this.shown : this.lastGood;
    if (text === undefined) this.shown = this.saved.map(({ script }) => script);
    else if (text !== this.draft) this.shown = await this.reader.readText(this.file, text, previous);
    if (text !== this.draft) this.revision++;
    this.draft = text;
  }
}
