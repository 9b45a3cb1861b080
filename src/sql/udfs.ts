import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Resolved } from '../catalog/catalog';
import { ambiguousName } from '../catalog/names';
import { ToolcribError } from '../base/errors';
import { foldersUpFrom } from '../base/paths';
import { kindOf } from '../kinds';
import type { Declaration, UdfSource } from '../protocol/sql-guest';
import type { ChildConfig } from '../run/call';
import { loadRequestFor, type Program } from '../run/program';
import type { Engine } from '../run/engine';
import type { Activity } from '../sandbox/activity';
import type { Script } from '../model/script';
import { realPathOf } from '../base/real-path';
import { arityOf } from './signature';

interface Udf {
  resolved: Resolved;
  /** With its computed metadata. */
  script: Script;
  version: number;
  /** The other scripts of its name. */
  duplicates: Script[];
  /** What the guest was given. */
  loaded?: { program: Program; variables: Record<string, string> };
}

/** The workspace's UDFs as one connection knows them. A UDF gets a new version when anything it is made of changes. */
export class Udfs {
  private udfs = new Map<string, Udf>();
  private lastVersion = 0;
  private hasWalked = false;
  /** Why a UDF could not be had in the current operation, so that no install is tried twice. */
  private readonly faults = new Map<string, ToolcribError>();

  constructor(private readonly engine: Engine) {}

  get declarations(): Declaration[] {
    return [...this.udfs.values()].map(({ script, version }) => ({
      name: script.name,
      // Otherwise SQLite would refuse the whole schema of a database with an index on a UDF that is being edited.
      deterministic: script.deterministic === true || !!script.error || script.computed.length > 0,
      version,
    }));
  }

  /** The node_modules folders that may supply a package that a UDF does not declare. */
  get packageFolders(): string[] {
    const folders = new Set([this.engine.root]);
    for (const { script } of [...this.udfs.values()].map(({ resolved }) => resolved)) {
      for (const above of foldersUpFrom(path.dirname(script.file))) folders.add(above);
    }
    return [...folders]
      .map((folder) => path.join(folder, 'node_modules'))
      .filter((it) => realPathOf(it) === it);
  }

  /**
   * Costs a few stats for each known UDF; only `walk` finds one that no watcher has told the catalog of.
   * Without `activity`, no script is run for its computed metadata.
   */
  async update(activity: Activity | undefined, walk = false): Promise<void> {
    const { catalog } = this.engine;
    const listed = walk || !this.hasWalked ? await catalog.list() : catalog.current();
    this.hasWalked = true;
    if (!walk) this.faults.clear();
    const before = new Map([...this.udfs.values()].map((udf) => [udf.script.file, udf]));
    const files = new Set([
      ...before.keys(),
      ...listed.flatMap((script) => (kindOf(script).sqlFunction ? script.file : [])),
    ]);
    const udfs = new Map<string, Udf>();
    for (const file of files) {
      const udf = await this.current(file, before.get(file), activity);
      if (!udf) continue;
      const namesake = udfs.get(udf.script.name.toLowerCase());
      if (!namesake) udfs.set(udf.script.name.toLowerCase(), udf);
      else if (namesake.duplicates.push(udf.script) && namesake.loaded) this.renew(namesake);
    }
    this.udfs = udfs;
  }

  /** Installs the packages of those named, while that can be cancelled without harm to the guest. */
  async prepare(names: () => Set<string>, activity: Activity): Promise<void> {
    const waiting = [...this.udfs].filter(([, { loaded }]) => !loaded);
    const called = waiting.length > 0 ? names() : undefined;
    for (const [name] of waiting)
      if (called?.has(name)) await this.sourceOf(name, activity).catch(() => undefined);
  }

  async sourceOf(name: string, activity: Activity): Promise<UdfSource> {
    const key = name.toLowerCase();
    try {
      const udf = this.udfs.get(key);
      if (!udf) throw new ToolcribError('NOT_FOUND', `There is no UDF ${name}.`);
      if (this.faults.has(key)) throw this.faults.get(key)!;
      if (udf.duplicates.length > 0)
        throw ambiguousName(name, [udf.script, ...udf.duplicates], this.engine.root);
      const { runner } = this.engine;
      const program = await runner.load(udf.resolved, activity.observer);
      const config = await this.configOf(udf, activity);
      runner.settings.requireVariables(program.script, config, () => udf.script.name);
      udf.loaded = { program, variables: config.variables };
      return { ...loadRequestFor(program), arity: arityOf(program.script), variables: config.variables };
    } catch (error) {
      this.faults.set(key, ToolcribError.from(error));
      throw error;
    }
  }

  faultOf(name: string): ToolcribError | undefined {
    return this.faults.get(name.toLowerCase());
  }

  programOf(name: string): Program | undefined {
    return this.udfs.get(name.toLowerCase())?.loaded?.program;
  }

  private async current(file: string, old: Udf | undefined, activity?: Activity): Promise<Udf | undefined> {
    const { catalog, runner } = this.engine;
    const resolved = await catalog.resolve(file).catch(() => undefined);
    if (!resolved || !kindOf(resolved.script).sqlFunction) return undefined;
    const isSame = old?.resolved.source === resolved.source;
    const udf = isSame
      ? old
      : { resolved, script: resolved.script, version: ++this.lastVersion, duplicates: [] };
    udf.duplicates = [];
    if (activity && udf.loaded && !(await this.isLoadedCurrent(udf, activity))) this.renew(udf);
    if (activity && udf.script.computed.length > 0 && !udf.script.error) {
      // It is asked once. If that fails, the statements that call it will say why.
      udf.script = await runner.load(resolved, activity.observer).then(
        ({ script }) => ({ ...script, computed: [] }),
        (error: unknown) => ({ ...udf.script, error: ToolcribError.from(error).toJSON() }),
      );
      this.renew(udf);
    }
    return udf;
  }

  private async isLoadedCurrent(udf: Udf, activity: Activity): Promise<boolean> {
    const { program, variables } = udf.loaded!;
    return (
      program.graph.isCurrent() &&
      isDeepStrictEqual(variables, (await this.configOf(udf, activity)).variables)
    );
  }

  private async configOf({ script, resolved }: Udf, activity: Activity): Promise<ChildConfig> {
    return (await this.engine.runner.settings.termsFor(script, { resolved, options: {}, activity })).config;
  }

  private renew(udf: Udf): void {
    udf.version = ++this.lastVersion;
    udf.loaded = undefined;
  }
}
