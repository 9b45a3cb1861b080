import { ToolcribError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Semaphore } from '../base/semaphore';
import { decodeSource } from '../base/text';
import type { Catalog, Resolved } from '../catalog/catalog';
import type { Descriptions } from '../catalog/descriptions';
import { FORMATS, formatOf } from '../formats';
import { isSourceFile } from '../formats/recognise';
import { scriptId, type Script } from '../model/script';
import { FileSnapshot } from '../store/file-snapshot';
import type { CallOptions } from './call';
import type { Program } from './program';

const ASKED_AT_ONCE = 4;

/** A Workspace is one. */
export interface InquirerParts {
  catalog: Catalog;
  descriptions: Descriptions;
  load(resolved: Resolved, options?: CallOptions): Promise<Program>;
}

export interface FailedInquiry {
  file: string;
  error: ToolcribError;
}

const wasCancelled = (thrown: unknown) => ToolcribError.from(thrown).code === 'CANCELLED';

/** Asks guests for the scripts and names that syntax does not show, and tells the catalog. */
export class Inquirer {
  private readonly asking = new Semaphore(ASKED_AT_ONCE);
  /** So that a search which repeats does not read or load these files each time. */
  private readonly fruitless = new Map<string, { source: FileSnapshot; error?: ToolcribError }>();

  constructor(private readonly parts: InquirerParts) {}

  /** For a target that the catalog refused. Gives whether it may know more now. */
  async aboutTarget(target: string, options: CallOptions = {}): Promise<boolean> {
    const { catalog, descriptions } = this.parts;
    const file = catalog.fileOf(target);
    if (file) return this.aboutFile(file, options);
    await this.aboutWorkspace(options);
    const unnamed = catalog.current().filter((script) => script.nameComputed && !descriptions.get(script));
    const load = async (script: Script) => this.parts.load(await catalog.resolve(scriptId(script)), options);
    await this.settle(unnamed, load, options);
    return true;
  }

  /** Those that toolcrib.json includes, that a format wants asked, or that had scripts before. The caller has listed. */
  async aboutWorkspace(options: CallOptions = {}, { retry = true } = {}): Promise<FailedInquiry[]> {
    const { catalog } = this.parts;
    const due = catalog.filesToAsk();
    const results = await this.settle(
      due,
      async ({ file, isWanted }) => {
        const known = this.fruitless.get(file);
        if (retry || !known?.source.isCurrent()) await this.aboutFile(file, options, isWanted);
        else if (known.error) throw known.error;
      },
      options,
    );
    return due.flatMap(({ file, isWanted }, at) => {
      const result = results[at]!;
      // Many files that export a `meta` have nothing to do with tools.
      return isWanted && result.status === 'rejected'
        ? { file, error: ToolcribError.from(result.reason) }
        : [];
    });
  }

  /** Throws where the file does not load. `isWanted` is false where only a format's guess points to it. */
  async aboutFile(file: string, options: CallOptions = {}, isWanted = true): Promise<boolean> {
    const { catalog } = this.parts;
    if (!isSourceFile(file) || !catalog.mayHaveMore(file) || catalog.inquiries.scriptsOf(file)?.length)
      return false;
    const source = new FileSnapshot(file, LIMITS.sourceBytes);
    const text = source.bytes && decodeSource(source.bytes);
    this.fruitless.set(file, { source });
    if (text === undefined || !(isWanted || FORMATS.some(({ inquiry }) => inquiry?.isDue?.(text))))
      return false;
    const { questionsAbout } = await import('../formats/read');
    const questions = questionsAbout(file, text).filter((one) => isWanted || formatOf(one).inquiry!.isDue);
    let failure: ToolcribError | undefined;
    for (const question of questions) {
      try {
        await this.ask({ script: question, source, folder: catalog.folderOf(file) }, options);
        if (!catalog.inquiries.scriptsOf(file)?.length) continue;
        this.fruitless.delete(file);
        await catalog.refresh(file);
        return true;
      } catch (thrown) {
        if (wasCancelled(thrown)) throw thrown;
        failure ??= ToolcribError.from(thrown);
        catalog.inquiries.note(question);
      }
    }
    this.fruitless.set(file, { source, error: failure });
    if (failure) throw failure;
    return false;
  }

  private async ask(resolved: Resolved, options: CallOptions): Promise<void> {
    const { catalog, descriptions } = this.parts;
    const question = resolved.script;
    const kept = descriptions.get(question);
    if (kept) return catalog.inquiries.note(question, { answer: kept, isCurrent: () => false });
    const { script: answer, graph } = await this.parts.load(resolved, options);
    catalog.inquiries.note(question, { answer, isCurrent: () => graph.isCurrent() });
  }

  private async settle<T>(items: T[], work: (item: T) => Promise<unknown>, { signal }: CallOptions) {
    const results = await Promise.allSettled(
      items.map((item) => this.asking.run('', signal, () => work(item))),
    );
    for (const result of results)
      if (result.status === 'rejected' && wasCancelled(result.reason)) throw result.reason;
    return results;
  }
}
