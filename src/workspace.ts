import path from 'node:path';
import { type CatalogOptions, Catalog, type Resolved } from './catalog/catalog';
import { Descriptions } from './catalog/descriptions';
import { byName, shownPath } from './catalog/names';
import { kindOf } from './kinds';
import { declarationOf, Installer } from './packages/installer';
import { tryOr, ToolcribError } from './base/errors';
import type { Grants, StoredGrants } from './model/grants';
import type { Description } from './model/description';
import { Lazy } from './base/lazy';
import { failure, type Observer, type Outcome } from './model/outcome';
import type { CallOptions, RunParts } from './run/call';
import { CallRecorder } from './run/call-recorder';
import type { DescribedScripts } from './run/describe';
import type { Inquirer } from './run/inquirer';
import type { Engine } from './run/engine';
import { missingGrants } from './access/grant-rules';
import { addGrants, removeGrants, type GrantRequest } from './access/stored-grants';
import type { Program } from './run/program';
import { changeVariables, variableStates, type SecretSource, type VariableState } from './access/variables';
import type { SandboxReport } from './sandbox/level';
import { ALL_EXPORTS } from './model/exported-tools';
import type { ProxySource } from './model/proxy';
import { scriptId, stateKeyOf, type Script, type ScriptSummary } from './model/script';
import type { LocalOptions } from './sessions/backend';
import type { ManagerOptions, SessionManager } from './sessions/manager';
import type { QueryOptions, QueryResult } from './sql/query-types';
import type { SqlService } from './sql/service';
import { udfArguments } from './sql/signature';
import { isFolder, realPathToBe } from './base/real-path';
import { resolveHome } from './store/home';
import { Store } from './store/store';

export interface WorkspaceOptions extends Omit<CatalogOptions, 'cacheFolder' | 'described'> {
  home?: string;
  /** In place of the one in `home`. */
  store?: Store;
  packed?: RunParts['packed'];
  /** Values that are kept elsewhere than in the home folder. They win over stored ones. */
  secretsOf?: SecretSource;
  /** For installs and granted hosts, where no variable names a proxy. */
  proxyOf?: ProxySource;
  /** Each goes to the scripts that declare it, over their stored values. */
  dotenv?: Record<string, string>;
  onWarning?: (message: string) => void;
  /** Told after `grant` and `revoke`. */
  onGrants?: () => void;
  /** False in a process that makes one call and ends: no spare guest is started. */
  keepWarm?: boolean;
  /** Asked at each call. The default is to log them. */
  logsCalls?: () => boolean;
}

export interface PackageState {
  name: string;
  range: string;
  /** Undefined until it is installed. */
  version?: string;
}

const notATarget = () => new ToolcribError('NOT_FOUND', 'The target must be a name or a path.');

function closed(): ToolcribError {
  return new ToolcribError('CANCELLED', 'The workspace is closed.', { hint: 'Open it again.' });
}

/** A folder of scripts, and everything that serves it. Making one starts nothing and writes nothing. */
export class Workspace {
  readonly root: string;
  readonly store: Store;
  readonly catalog: Catalog;
  readonly descriptions: Descriptions;
  readonly installer: Installer;
  readonly calls: CallRecorder;
  private readonly lazyEngine = new Lazy(async () => {
    if (this.closing) throw closed();
    const { createEngine } = await import('./run/engine');
    const { root, catalog, descriptions, store, installer } = this;
    const { secretsOf, proxyOf, dotenv, keepWarm = true, packed } = this.options;
    return createEngine({
      root,
      catalog,
      descriptions,
      store,
      installer,
      secretsOf,
      proxyOf,
      dotenv,
      keepWarm,
      packed,
    });
  });
  private readonly lazySql = new Lazy(async () => {
    const [{ SqlService }, engine] = await Promise.all([import('./sql/service'), this.engine()]);
    return new SqlService({
      ...engine,
      findScript: (target, observer) => this.resolveOrAsk(target, observer),
    });
  });
  private readonly lazyInquirer = new Lazy(async () => new (await import('./run/inquirer')).Inquirer(this));
  private closing: Promise<void> | undefined;

  constructor(private readonly options: WorkspaceOptions) {
    this.root = realPathToBe(path.resolve(options.root));
    this.store = options.store ?? new Store(resolveHome(options.home), options.onWarning);
    this.descriptions = new Descriptions(this.store);
    const described = (script: Script) => this.descriptions.get(script);
    this.catalog = new Catalog({
      ...options,
      described,
      root: this.root,
      cacheFolder: this.store.cacheFolder,
    });
    this.installer = new Installer(this.store, { workspace: this.root, proxyOf: options.proxyOf });
    this.calls = new CallRecorder(this, options.logsCalls);
  }

  /** Loads what runs scripts at its first use: an editor that only lists and checks them never does. */
  engine(): Promise<Engine> {
    return this.lazyEngine.get();
  }

  /** Asks guests for what syntax does not show. Only describing, running and serving do that, never listing. */
  inquirer(): Promise<Inquirer> {
    return this.lazyInquirer.get();
  }

  /** The script with its computed parts, as far as they are known without running anything. */
  known(script: Script): Script {
    const loaded = this.lazyEngine.value?.runner.programs.known(script) ?? script;
    return loaded === script ? (this.descriptions.get(script) ?? script) : loaded;
  }

  /** Reads the script's files, installs its packages and asks for its computed metadata. Calls nothing. */
  async load(resolved: Resolved, options?: CallOptions, how?: { reinstall: boolean }): Promise<Program> {
    return (await this.engine()).runner.load(resolved, options, how);
  }

  /** The values of its variables that are kept elsewhere than in the home folder. */
  async secretsOf(script: Script): Promise<Record<string, string>> {
    return (await this.options.secretsOf?.(script)) ?? {};
  }

  /** Throws NOT_FOUND where the root is no folder. */
  checkRoot(hint = 'Name the folder that holds your scripts.'): void {
    if (!isFolder(this.root))
      throw new ToolcribError('NOT_FOUND', `There is no folder ${this.root}.`, { hint });
  }

  async list(): Promise<ScriptSummary[]> {
    const scripts = (await this.catalog.list()).map((script) => this.descriptions.get(script) ?? script);
    return scripts.sort(byName).map(({ name, kind, format, file, description }) => ({
      name,
      kind,
      format,
      file: shownPath(file, this.root),
      description,
    }));
  }

  /** The script, with any computed metadata asked of a guest. */
  async describe(target: string, observer: Observer = {}): Promise<Script> {
    const resolved = await this.resolveOrAsk(target, observer);
    const { script } = resolved;
    if (script.error) throw ToolcribError.fromInfo(script.error);
    return script.computed.length > 0 ? (await this.engine()).runner.describe(resolved, observer) : script;
  }

  /** The tools that `targets` name, or all. A guest is asked only where no earlier answer still holds. */
  async describeScripts(targets: readonly string[] = [], observer: Observer = {}): Promise<DescribedScripts> {
    if (this.closing) throw closed();
    if (targets.some((target) => typeof target !== 'string')) throw notATarget();
    return (await import('./run/describe')).describeScripts(this, targets, observer);
  }

  /** The same, as `toolcrib describe` prints it. */
  async describeTools(targets?: readonly string[], observer?: Observer): Promise<Description> {
    const described = await this.describeScripts(targets, observer);
    return (await import('./run/describe')).descriptionOf(this, described);
  }

  /** Never rejects. */
  run(target: string, params?: unknown, options?: CallOptions): Promise<Outcome> {
    return this.runResolved(this.resolveOrAsk(target, options), params, options);
  }

  /** The same, for a caller that has just asked the catalog itself. */
  async runResolved(
    resolving: Resolved | Promise<Resolved>,
    params?: unknown,
    options: CallOptions = {},
  ): Promise<Outcome> {
    const startedAt = performance.now();
    try {
      const resolved = await resolving;
      const { runner } = this.lazyEngine.value ?? (await this.engine());
      const { name, error } = resolved.script;
      const { input, noun, runsOn } = kindOf(resolved.script);
      if (runsOn === 'commit' && !error)
        return await (await this.sql()).tryHandler(resolved, params ?? {}, options);
      if (input === 'object' || input === 'fixed' || error)
        return await runner.run(resolved, params === undefined ? {} : params, options);
      if (input === 'arguments') {
        const args = udfArguments(this.known(resolved.script), params);
        return await runner.run(resolved, args, { ...options, spread: true });
      }
      throw new ToolcribError('INVALID_SCRIPT', `${name} is ${noun}, which runs on the rows of a table.`, {
        hint: 'Use `toolcrib action NAME --db FILE --table TABLE --row ID`.',
      });
    } catch (error) {
      return failure(error, startedAt);
    }
  }

  /** Loads the SQL side at its first use. */
  sql(): Promise<SqlService> {
    return this.closing ? Promise.reject(closed()) : this.lazySql.get();
  }

  /** Runs SQL as one cell, on a connection of its own. Never rejects. */
  async query(text: string, options: QueryOptions = {}): Promise<Outcome<QueryResult[]>> {
    const startedAt = performance.now();
    try {
      return await (await this.sql()).query(text, options);
    } catch (error) {
      return failure(error, startedAt);
    }
  }

  /** Sessions on this workspace's engine, by default with its tools. The caller starts and stops the manager. */
  async newSessionManager(options?: ManagerOptions, withTools = true): Promise<SessionManager> {
    const [{ SessionManager }, engine] = await Promise.all([import('./sessions/manager'), this.engine()]);
    return new SessionManager({ ...engine, catalog: withTools ? this.catalog : undefined }, options);
  }

  async grantsOf(target: string): Promise<StoredGrants> {
    return this.store.grants.get(stateKeyOf(await this.knownScript(target)));
  }

  /** What the script's `permissions` ask for and it has not been granted. */
  async ungranted(target: string): Promise<Partial<Grants> | undefined> {
    const script = await this.knownScript(target);
    return missingGrants(script.permissions ?? {}, this.store.grants.get(stateKeyOf(script)), this.root);
  }

  async grant(target: string, request: GrantRequest): Promise<StoredGrants> {
    const known = await this.knownScript(target);
    // A script may be unable to load without what it asks for.
    const isKnown = !known.error && (known.server || known.permissions || known.export === ALL_EXPORTS);
    const script = request.declared && !isKnown ? await this.describe(scriptId(known)) : known;
    return addGrants(this.store, this.root, script, request).finally(this.options.onGrants);
  }

  async revoke(target: string, only?: Partial<Grants>): Promise<StoredGrants> {
    return removeGrants(this.store, this.root, await this.knownScript(target), only).finally(
      this.options.onGrants,
    );
  }

  async variablesOf(target: string): Promise<VariableState[]> {
    const script = await this.knownScript(target);
    const secrets = await this.secretsOf(script);
    return variableStates(script, this.store.variables.get(stateKeyOf(script)), secrets);
  }

  /** Undefined removes it. */
  async setVariable(target: string, name: string, value: string | undefined): Promise<void> {
    await changeVariables(this.store, stateKeyOf(await this.knownScript(target)), { [name]: value });
  }

  packagesOf(script: Script): PackageState[] {
    const declared = declarationOf(this.known(script));
    // A record that cannot be read counts as nothing installed. The next run says why.
    const versions = tryOr(() => this.installer.installed(declared)?.versions, undefined);
    return Object.entries(declared.dependencies).map(([name, range]) => ({
      name,
      range,
      version: versions?.[name],
    }));
  }

  async reinstall(target: string, observer: Observer = {}): Promise<void> {
    await this.load(await this.resolve(target), observer, { reinstall: true });
  }

  async doctor(): Promise<SandboxReport & { home: string }> {
    const { probeSandbox } = await import('./sandbox/level');
    return { ...(await probeSandbox(this.store.home)), home: this.store.home };
  }

  /** Ends every child. Calls that are under way end as CANCELLED. */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      const closingSql = this.lazySql.ifStarted().then((service) => service?.dispose());
      const engine = this.lazyEngine.value ?? (await this.lazyEngine.ifStarted());
      await (engine ? engine.dispose(closingSql) : this.installer.dispose());
      await this.calls.flush();
    })());
  }

  private async resolve(target: string): Promise<Resolved> {
    if (this.closing) throw closed();
    if (typeof target !== 'string') throw notATarget();
    return this.catalog.resolve(target);
  }

  /** Where the catalog knows no such script, a guest may. */
  resolveOrAsk(target: string, options?: CallOptions): Promise<Resolved> {
    return this.resolve(target).catch(async (refusal: unknown) => {
      const { code } = ToolcribError.from(refusal);
      const mayBeUnseen = typeof target === 'string' && (code === 'NOT_FOUND' || code === 'INVALID_SCRIPT');
      if (!mayBeUnseen || !(await (await this.inquirer()).aboutTarget(target, options))) throw refusal;
      return this.resolve(target);
    });
  }

  /** For what belongs to a file: any of its scripts will do, or the question about it where it would not load. */
  private async knownScript(target: string): Promise<Script> {
    try {
      return this.known((await this.resolve(target)).script);
    } catch (refusal) {
      const file = typeof target === 'string' && !this.closing && this.catalog.fileOf(target);
      if (!file) throw refusal;
      const scripts = ToolcribError.from(refusal).code === 'AMBIGUOUS_NAME' ? this.catalog.savedIn(file) : [];
      const script =
        scripts.find(({ error }) => !error) ?? scripts[0] ?? this.catalog.inquiries.unansweredAbout(file);
      if (!script) throw refusal;
      return this.known(script);
    }
  }
}

/** A session manager with a workspace of its own, which closes when the manager stops. */
export async function openSessions({
  workspace: root,
  home,
  ...options
}: LocalOptions & ManagerOptions): Promise<SessionManager> {
  const workspace = new Workspace({ root: root ?? resolveHome(home), home, keepWarm: false });
  const hasTools = root !== undefined;
  if (hasTools) workspace.checkRoot('Name the folder that holds your scripts, or leave the workspace out.');
  return workspace.newSessionManager({ ...options, onStopped: () => workspace.close() }, hasTools);
}
