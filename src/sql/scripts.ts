import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Resolved } from '../catalog/catalog';
import { ambiguousName } from '../catalog/names';
import { ToolcribError } from '../base/errors';
import { foldersUpFrom } from '../base/paths';
import { kindOf } from '../kinds';
import type { Declarations, UdfSource } from '../protocol/sql-guest';
import type { ChildConfig } from '../run/call';
import { loadRequestFor, type Program } from '../run/program';
import type { Engine } from '../run/engine';
import type { Activity } from '../sandbox/activity';
import type { Script } from '../model/script';
import { realPathOf } from '../base/real-path';
import { OPERATIONS } from '../model/sql';
import { arityOf } from './signature';
import { appliesTo, targetOf } from './table-scripts';

interface SqlScript {
  resolved: Resolved;
  /** With its computed metadata. */
  script: Script;
  version: number;
  /** The other scripts of its name. */
  duplicates: Script[];
  /** What the guest was given. */
  loaded?: { program: Program; variables: Record<string, string> };
}

/** What the guest knows a script by. Those that are called by name have it, so that two of one name are noticed. */
function keyOf(script: Script): string {
  const { sqlFunction, runsOn } = kindOf(script);
  if (sqlFunction) return script.name.toLowerCase();
  return `${runsOn}:${runsOn === 'column' ? script.name.toLowerCase() : script.file}`;
}

/** Whether a connection calls it without being told its name. */
export function servesSql(script: Script): boolean {
  const { sqlFunction, runsOn } = kindOf(script);
  return sqlFunction || (runsOn !== undefined && runsOn !== 'watch');
}

/**
 * The workspace's UDFs, validators, event handlers and field types as one connection knows them. Each gets a new
 * version when anything it is made of changes.
 */
export class SqlScripts {
  private scripts = new Map<string, SqlScript>();
  private lastVersion = 0;
  private hasWalked = false;
  /** Why a script could not be had in the current operation, so that no install is tried twice. */
  private readonly faults = new Map<string, ToolcribError>();

  constructor(
    private readonly engine: Engine,
    private readonly file: string | undefined,
    private readonly isolated: boolean,
  ) {}

  get declarations(): Declarations {
    const all: Declarations = { udfs: [], hooks: [], fields: [] };
    for (const [key, { script, resolved, version }] of this.scripts) {
      const { name, error, computed } = script;
      const { sqlFunction, runsOn } = kindOf(script);
      if (sqlFunction) {
        // Otherwise SQLite would refuse the whole schema of a database with an index on a UDF that is being edited.
        const deterministic = script.deterministic === true || !!error || computed.length > 0;
        all.udfs.push({ name, deterministic, aggregate: script.aggregate === true, version });
      } else if (runsOn === 'column') all.fields.push({ key, version, name });
      else if (!this.isolated) {
        const [target, validates] = [targetOf(script, resolved), runsOn === 'write'];
        const isWanted = (op: string) => (validates ? op !== 'delete' : (script.on?.includes(op) ?? true));
        if (!appliesTo(target, this.file, this.engine.root)) continue;
        all.hooks.push({ key, version, validates, table: target.table, on: OPERATIONS.filter(isWanted) });
      }
    }
    return all;
  }

  /** Whether the first use of a field type may have to wait for an install. */
  get fieldMayInstall(): boolean {
    return [...this.scripts.values()].some(
      ({ script, loaded }) =>
        kindOf(script).runsOn === 'column' && !loaded && Object.keys(script.dependencies).length > 0,
    );
  }

  /** The node_modules folders that may supply a package that a script does not declare. */
  get packageFolders(): string[] {
    const folders = new Set([this.engine.root]);
    for (const { script } of [...this.scripts.values()].map(({ resolved }) => resolved)) {
      for (const above of foldersUpFrom(path.dirname(script.file))) folders.add(above);
    }
    return [...folders]
      .map((folder) => path.join(folder, 'node_modules'))
      .filter((it) => realPathOf(it) === it);
  }

  /**
   * Costs a few stats for each known script; only `walk` finds one that no watcher has told the catalog of.
   * Without `activity`, no script is run for its computed metadata.
   */
  async update(activity: Activity | undefined, walk = false): Promise<void> {
    const { catalog } = this.engine;
    const listed = walk || !this.hasWalked ? await catalog.list() : catalog.current();
    this.hasWalked = true;
    if (!walk) this.faults.clear();
    const before = new Map([...this.scripts.values()].map((entry) => [entry.script.file, entry]));
    const files = new Set([
      ...before.keys(),
      ...listed.flatMap((script) => (servesSql(script) ? script.file : [])),
    ]);
    const scripts = new Map<string, SqlScript>();
    for (const file of files) {
      const entry = await this.current(file, before.get(file), activity);
      if (!entry) continue;
      const namesake = scripts.get(keyOf(entry.script));
      if (!namesake) scripts.set(keyOf(entry.script), entry);
      else if (namesake.duplicates.push(entry.script) && namesake.loaded) this.renew(namesake);
    }
    this.scripts = scripts;
  }

  /** Installs the packages of those named, while that can be cancelled without harm to the guest. */
  async prepare(names: () => Set<string>, activity: Activity): Promise<void> {
    const waiting = [...this.scripts].filter(([, { loaded }]) => !loaded);
    const called = waiting.length > 0 ? names() : undefined;
    for (const [name] of waiting)
      if (called?.has(name)) await this.sourceOf(name, activity).catch(() => undefined);
  }

  async sourceOf(key: string, activity: Activity): Promise<UdfSource> {
    try {
      const entry = this.scripts.get(key);
      if (!entry) throw new ToolcribError('NOT_FOUND', `There is no script ${key}.`);
      if (this.faults.has(key)) throw this.faults.get(key)!;
      if (entry.duplicates.length > 0)
        throw ambiguousName(entry.script.name, [entry.script, ...entry.duplicates], this.engine.root);
      const { runner } = this.engine;
      const program = await runner.load(entry.resolved, activity.observer);
      const config = await this.configOf(entry, activity);
      runner.settings.requireVariables(program.script, config, () => entry.script.name);
      entry.loaded = { program, variables: config.variables };
      return { ...loadRequestFor(program), arity: arityOf(program.script), variables: config.variables };
    } catch (error) {
      this.faults.set(key, ToolcribError.from(error));
      throw error;
    }
  }

  faultOf(key: string): ToolcribError | undefined {
    return this.faults.get(key);
  }

  programOf(key: string): Program | undefined {
    return this.scripts.get(key)?.loaded?.program;
  }

  scriptOf(key: string): Script | undefined {
    return this.scripts.get(key)?.script;
  }

  /** Undefined unless the key is that of an event handler for this database. */
  handlerOf(key: string): Resolved | undefined {
    const entry = this.scripts.get(key);
    if (!entry || kindOf(entry.script).runsOn !== 'commit') return undefined;
    return appliesTo(targetOf(entry.script, entry.resolved), this.file, this.engine.root)
      ? entry.resolved
      : undefined;
  }

  private async current(
    file: string,
    old: SqlScript | undefined,
    activity?: Activity,
  ): Promise<SqlScript | undefined> {
    const { catalog, runner } = this.engine;
    const resolved = await catalog.resolve(file).catch(() => undefined);
    if (!resolved || !servesSql(resolved.script)) return undefined;
    const isSame = old?.resolved.source === resolved.source;
    const entry = isSame
      ? old
      : { resolved, script: resolved.script, version: ++this.lastVersion, duplicates: [] };
    entry.duplicates = [];
    if (activity && entry.loaded && !(await this.isLoadedCurrent(entry, activity))) this.renew(entry);
    if (activity && entry.script.computed.length > 0 && !entry.script.error) {
      // It is asked once. If that fails, the statements that call it will say why.
      entry.script = await runner.load(resolved, activity.observer).then(
        ({ script }) => ({ ...script, computed: [] }),
        (error: unknown) => ({ ...entry.script, error: ToolcribError.from(error).toJSON() }),
      );
      this.renew(entry);
    }
    return entry;
  }

  private async isLoadedCurrent(entry: SqlScript, activity: Activity): Promise<boolean> {
    const { program, variables } = entry.loaded!;
    return (
      program.graph.isCurrent() &&
      isDeepStrictEqual(variables, (await this.configOf(entry, activity)).variables)
    );
  }

  private async configOf({ script, resolved }: SqlScript, activity: Activity): Promise<ChildConfig> {
    return (await this.engine.runner.settings.termsFor(script, { resolved, options: {}, activity })).config;
  }

  private renew(entry: SqlScript): void {
    entry.version = ++this.lastVersion;
    entry.loaded = undefined;
  }
}
