import path from 'node:path';
import { ToolcribError } from '../base/errors';
import { hashOf } from '../base/hash';
import { LIMITS, MIB } from '../base/limits';
import { nearest } from '../base/nearest';
import { isInside } from '../base/paths';
import { realPathOf, statOf } from '../base/real-path';
import { hasSourceExtension } from '../base/source-files';
import { decodeSource } from '../base/text';
import { parseConfig, unreadableConfig, type Config } from '../formats/server/config';
import { listedTool, namedTool, serversIn, type ListedTool } from '../formats/server/scripts';
import type { Script } from '../model/script';
import { CONFIG_FILE, isServed, type ServerScript } from '../model/server';
import { DiskCache } from '../store/disk-cache';
import { FileSnapshot } from '../store/file-snapshot';
import { PathFilter } from './path-filter';
import type { Saved } from './source-file';

const OTHER_SOURCE = /\.(py|rb|php|pl|lua|sh|bash|ps1|r|jl|exs|go|java|kts|dart|swift)$/i;

/** What a server listed, and the files that it was made of. */
interface Answer {
  listed: ListedTool[];
  sources: FileSnapshot[];
}

interface StoredAnswer {
  definition: string;
  listed: ListedTool[];
  hashes: [file: string, hash: string][];
}

type Located = Saved & { folder: string };

interface Entry {
  whole: ServerScript;
  answer?: Answer & { tools: ServerScript[] };
}

const hashOfFile = ({ bytes }: FileSnapshot) => (bytes ? hashOf(bytes.toString('latin1')) : '');
const snapshotOf = (file: string) => new FileSnapshot(file, LIMITS.sourceBytes);

/** All in toolcrib.json that bears on how the server runs. */
export function definitionText({ server, dependencies, environmentSchema }: Script): string {
  return JSON.stringify([server, dependencies, environmentSchema]);
}

export function readConfig({ stats, bytes }: FileSnapshot, root: string): { config: Config; text: string } {
  const text = bytes ? decodeSource(bytes) : '';
  if (bytes || !stats) return { config: parseConfig(text, root), text };
  const isLarge = stats.size > LIMITS.sourceBytes;
  return {
    config: unreadableConfig(isLarge ? `is over ${LIMITS.sourceBytes / MIB} MiB` : 'cannot be read'),
    text,
  };
}

export function noSuchTool(server: string, tool: string, tools: readonly Script[]): ToolcribError {
  const names = tools.map(({ name }) => name);
  const meant = nearest(`${server}/${tool}`, names);
  const message = `${server} has no tool named "${tool}".${meant ? ` Did you mean "${meant}"?` : ''}`;
  return new ToolcribError('NOT_FOUND', message, {
    hint: `Run \`toolcrib describe ${server}\` to see its tools.`,
  });
}

/** What a workspace's toolcrib.json says, with the tools that its servers are known to have. It starts none. */
export class ServerList {
  readonly file: string;
  /** Rises whenever toolcrib.json may have changed. */
  revision = 0;
  private pathFilter!: PathFilter;
  private source: FileSnapshot | undefined;
  private broken: Script[] = [];
  private entries = new Map<string, Entry>();
  private readonly programs = new Map<string, Located>();
  private readonly cache?: DiskCache;

  /** `onChange`: what `scripts()` gives has changed. */
  constructor(
    private readonly root: string,
    cacheFolder: string | undefined,
    private readonly onChange: () => void,
  ) {
    this.file = path.join(root, CONFIG_FILE);
    if (cacheFolder) this.cache = new DiskCache(path.join(cacheFolder, 'servers'));
  }

  get filter(): PathFilter {
    if (!this.source) this.readFile();
    return this.pathFilter;
  }

  get exists(): boolean {
    return !!this.source?.stats;
  }

  /** Each server's tools, or the server itself while they are unknown. As of the last look at the disk. */
  scripts(): Script[] {
    const known = [...this.entries.values()];
    return [
      ...this.broken,
      ...known.flatMap(({ whole, answer }) => (answer?.tools.length ? answer.tools : whole)),
    ];
  }

  /** Looks at the disk. @returns whether anything has changed */
  update(): boolean {
    const changes = [this.readFile(), ...[...this.entries.values()].map((entry) => this.checkAnswer(entry))];
    return changes.includes(true);
  }

  /** Each server as a whole, as toolcrib.json has it now. */
  all(): Script[] {
    if (this.wasEdited()) this.onChange();
    return [...this.broken, ...[...this.entries.values()].map(({ whole }) => whole)];
  }

  /** For `NAME` or `NAME/TOOL`, alone or after `toolcrib.json#`. Undefined where the target means something else. */
  resolve(target: string, forCall = false): Located | undefined {
    const at = target.lastIndexOf(`${CONFIG_FILE}#`) + CONFIG_FILE.length;
    const [file, inner] = target.includes(`${CONFIG_FILE}#`)
      ? [target.slice(0, at), target.slice(at + 1)]
      : [target];
    if (!file.endsWith(CONFIG_FILE) || path.resolve(this.root, file) !== this.file) {
      const found = this.find(target, forCall);
      return found && !statOf(path.resolve(this.root, target))?.isFile() ? found : undefined;
    }
    const named = inner && this.find(inner, forCall);
    if (named) return named;
    const all = this.all();
    const [only] = all.length === 1 && (inner === undefined || !all[0]!.server) ? all : [];
    if (only) return this.located(only);
    const hint =
      all.length > 0 ? `Name one of ${all.map(({ name }) => name).join(', ')}.` : 'Add it under "servers".';
    throw inner === undefined && all.length > 0
      ? new ToolcribError('AMBIGUOUS_NAME', `${CONFIG_FILE} has ${all.length} servers.`, { hint })
      : new ToolcribError(
          'NOT_FOUND',
          `${CONFIG_FILE} has no ${inner ? `server "${inner.split('/')[0]}"` : 'servers'}.`,
          { hint },
        );
  }

  /** The servers that a file stands for: all for toolcrib.json, else those whose `file` it is. */
  startedBy(target: string): Script[] {
    const file = path.resolve(this.root, target);
    return this.all().filter(
      ({ server }) => file === this.file || (!!server?.file && server.file === realPathOf(file)),
    );
  }

  /**
   * What is compiled and installed for a server, as a script of its own: its `file`, or else only its package. It stays
   * the same object until that changes.
   */
  entryOf(script: ServerScript): Located {
    if (script.error) throw ToolcribError.fromInfo(script.error);
    const { name, stateKey, file = this.file } = script.server;
    const known = this.programs.get(name);
    if (known?.source.isCurrent() && definitionText(known.script) === definitionText(script)) return known;
    const own = { ...script, name, file, export: stateKey, tool: undefined, computed: [] };
    const entry = { script: own, source: snapshotOf(file), folder: this.root };
    this.programs.set(name, entry);
    return entry;
  }

  private located(script: Script): Located {
    return { script, source: this.source!, folder: this.root };
  }

  /** A tool that is not known to exist is asked for when it is loaded. */
  private find(target: string, forCall = false): Located | undefined {
    const [name = '', ...rest] = target.split('/');
    const wasEdited = this.wasEdited();
    const entry = this.entries.get(name);
    // A call checks the server's files itself, and goes by what the running server lists.
    const isSkipped = forCall && entry?.answer;
    if ((entry && !isSkipped && this.checkAnswer(entry)) || wasEdited) this.onChange();
    if (!entry) return undefined;
    const tool = rest.join('/');
    const known = entry.answer?.tools.find((script) => script.tool === tool);
    return this.located(tool ? (known ?? namedTool(entry.whole, tool)) : entry.whole);
  }

  /** Undefined until the server has listed them, and again once its source has changed. */
  toolsOf({ server }: ServerScript): ServerScript[] | undefined {
    this.find(server.name);
    return this.entries.get(server.name)?.answer?.tools;
  }

  /** Keeps what a running server has listed, unless it has been redefined since it started. */
  remember(script: ServerScript, answer: Answer): void {
    const [entry, definition] = [this.entries.get(script.server.name), definitionText(script)];
    if (!entry || definitionText(entry.whole) !== definition) return;
    const { listed, sources } = answer;
    const isSame = entry.answer && JSON.stringify(entry.answer.listed) === JSON.stringify(listed);
    if (isSame && !this.checkAnswer(entry)) return;
    this.setAnswer(entry, answer);
    const hashes = sources.map((source): [string, string] => [source.file, hashOfFile(source)]);
    this.cache?.set(
      script.server.stateKey,
      JSON.stringify({ definition, listed, hashes } satisfies StoredAnswer),
    );
    this.onChange();
  }

  /** The source files of the workspace that its command and arguments name. They open nothing else. */
  namedSources({ server: { command = '', args } }: ServerScript): string[] {
    const isSource = (file: string) => hasSourceExtension(file) || OTHER_SOURCE.test(file);
    return [command, ...args].filter(isSource).flatMap((word) => {
      const given = path.resolve(this.root, word);
      const real = realPathOf(given);
      const isOpen = real && isSource(real) && isInside(real, this.root) && statOf(real)?.isFile();
      return isOpen ? [...new Set([real, ...(isInside(given, this.root) ? [given] : [])])] : [];
    });
  }

  /** The first look is no change: nothing has been listed before it. */
  private wasEdited(): boolean {
    const isFirst = !this.source;
    return this.readFile() && !isFirst;
  }

  private readFile(): boolean {
    // A server's `file` may have been made or removed since.
    const mayDiffer = ({ whole: { error, server } }: Entry) => server.file && (error || !statOf(server.file));
    const isCurrent = this.source?.isCurrent();
    if (isCurrent && ![...this.entries.values()].some(mayDiffer)) return false;
    const source = isCurrent ? this.source! : snapshotOf(this.file);
    const { config, text } = readConfig(source, this.root);
    const [scripts, before] = [serversIn(config, text, this.root), this.entries];
    const isKept = (whole: Script) => JSON.stringify(before.get(whole.name)?.whole) === JSON.stringify(whole);
    if (isCurrent && scripts.every(isKept)) return false;
    this.revision++;
    this.source = source;
    this.pathFilter = new PathFilter(this.root, config);
    this.broken = scripts.filter((script) => !isServed(script));
    this.entries = new Map(
      scripts.filter(isServed).map((whole) => {
        const old = before.get(whole.name);
        if (isKept(whole)) return [whole.name, old!];
        const entry: Entry = { whole };
        if (old?.answer && !whole.error && definitionText(old.whole) === definitionText(whole))
          this.setAnswer(entry, old.answer);
        return [whole.name, entry];
      }),
    );
    return true;
  }

  /** Drops an answer that is outdated, and takes one that another process has left. @returns whether it changed */
  private checkAnswer(entry: Entry): boolean {
    const { whole, answer } = entry;
    if (whole.error || answer?.sources.every((source) => source.isCurrent())) return false;
    entry.answer = undefined;
    const stored = JSON.parse(this.cache?.get(whole.server.stateKey) ?? 'null') as StoredAnswer | null;
    if (stored?.definition === definitionText(whole)) {
      const sources = stored.hashes.map(([file]) => snapshotOf(file));
      if (sources.every((source, at) => hashOfFile(source) === stored.hashes[at]![1]))
        this.setAnswer(entry, { listed: stored.listed, sources });
    }
    return entry.answer !== answer;
  }

  private setAnswer(entry: Entry, { listed, sources }: Answer): void {
    entry.answer = { listed, sources, tools: listed.map((tool) => listedTool(entry.whole, tool)) };
  }
}
