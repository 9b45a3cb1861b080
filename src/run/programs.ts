import { declarationOf } from '../packages/installer';
import { ToolcribError } from '../base/errors';
import { isRecord } from '../base/json';
import { scriptId, stateKeyOf, type MetadataPart, type Script } from '../model/script';
import type { FileSnapshot } from '../store/file-snapshot';
import type { Call, RunParts } from './call';
import type { Children } from './children';
import { Compiler } from '../modules/compilation';
import { ModuleGraph } from '../modules/module-graph';
import type { Program } from './program';
import { ProjectPackages } from './project-packages';
import type { CallConfig } from './call-config';
import { Semaphore } from '../base/semaphore';
import { formatOf } from '../formats';

const ASKED_AT_ONCE = 8;

interface Version {
  source: FileSnapshot;
  program: Program;
}

function runnable(script: Script): Script {
  if (script.error) throw ToolcribError.fromInfo(script.error);
  return script;
}

/** The current Program of each script: its files read, its packages installed, its computed metadata asked for. */
export class Programs {
  private readonly versions = new Map<string, Version>();
  private readonly compiler: Compiler;
  private readonly packages: ProjectPackages;
  private readonly building = new Semaphore(1);
  /** Not the pool's queue: a busy child may be waiting for this program. */
  private readonly asking = new Semaphore(ASKED_AT_ONCE);

  constructor(
    private readonly parts: RunParts,
    private readonly settings: CallConfig,
    private readonly children: Children,
  ) {
    this.compiler = new Compiler(parts.store.cacheFolder);
    this.packages = new ProjectPackages(parts.installer);
  }

  /** The script with its computed parts, as far as they are known without running anything. */
  known(script: Script): Script {
    const version = script.computed.length > 0 ? this.versions.get(scriptId(script)) : undefined;
    return version?.source.isCurrent() ? version.program.script : script;
  }

  async load(call: Call, { reinstall = false } = {}): Promise<Program> {
    const { script, source } = call.resolved;
    runnable(script);
    const current = () => {
      const version = this.versions.get(scriptId(script));
      return !reinstall && version?.source === source && this.isCurrent(version.program, call)
        ? version.program
        : undefined;
    };
    // One at a time, so that ten first calls share one Program and so their children.
    return (
      current() ??
      this.building.run(stateKeyOf(script), call.options.signal, async () => {
        const program = current() ?? (await this.build(call, reinstall));
        this.versions.set(scriptId(script), { source, program });
        return program;
      })
    );
  }

  private isCurrent({ graph, toolbox, declaration }: Program, call: Call): boolean {
    const isGranted = (name: string) => this.settings.installGrantsFor(call).build.includes(name);
    if (toolbox?.pendingBuilds.some(isGranted)) return false;
    if (!graph.isCurrent(call.resolved.source)) return false;
    if (!graph.holdsUnder((file) => this.settings.mayRead(call, file))) return false;
    return !toolbox || !declaration || this.parts.installer.installed(declaration)?.id === toolbox.id;
  }

  /** The script with the packages that it needs, and its files. Installs nothing. */
  async read(call: Call): Promise<Program> {
    const isGranted = (file: string) => this.settings.mayRead(call, file);
    let { script } = call.resolved;
    const packed = this.parts.packed?.(script);
    const graph = await ModuleGraph.read(
      call.resolved,
      this.compiler,
      this.parts.store.home,
      isGranted,
      packed?.imports,
    );
    if (packed)
      return { script: { ...script, dependencies: packed.dependencies }, graph, toolbox: packed.toolbox };
    if (script.computed.includes('dependencies')) {
      const { dependencies } = await this.ask(call, { script, graph, withoutPackages: true }, [
        'dependencies',
      ]);
      script = { ...script, dependencies };
    }
    return { script, graph };
  }

  private async build(call: Call, reinstall: boolean): Promise<Program> {
    const read = await this.read(call);
    const { graph } = read;
    let { script } = read;
    const { signal, onProgress, onLog } = call.options;
    const { build: packages, net } = this.settings.installGrantsFor(call);
    const build = { packages, net, launcher: this.parts.launcher };
    const request = { ...declarationOf(script), workspace: this.parts.root, build };
    const observer = { signal, onProgress, onLog, reinstall };
    const { toolbox, request: declaration } = this.parts.packed
      ? { toolbox: read.toolbox, request: undefined }
      : await this.packages.ensure(request, graph, observer);
    const rest = script.computed.filter((part) => part !== 'dependencies');
    if (rest.length > 0) {
      const described = runnable(await this.ask(call, { script, graph, toolbox }, rest));
      script = { ...described, dependencies: script.dependencies, computed: [] };
      this.remember(call, script, graph);
    }
    return { script, graph, toolbox, declaration };
  }

  /** Not an answer that may follow from this call's own terms, nor one that shows a secret. */
  private remember({ resolved, options, activity }: Call, answer: Script, graph: ModuleGraph): void {
    const hasOwnTerms = options.scope?.grants || Object.keys(options.env ?? {}).length > 0;
    if (hasOwnTerms || JSON.stringify(activity.masker.maskValue(answer)) !== JSON.stringify(answer)) return;
    this.parts.descriptions.set(resolved.script, answer, graph.sources);
  }

  /** Loads the script in a guest of its own, only to hear what it says about itself. */
  private ask(call: Call, program: Program, parts: MetadataPart[]): Promise<Script> {
    return this.asking.run('', call.options.signal, () => this.askNow(call, program, parts));
  }

  private async askNow(call: Call, program: Program, parts: MetadataPart[]): Promise<Script> {
    const { config, timeoutMs } = await this.settings.termsFor(program.script, call);
    const child = await this.children.start(call, program, { ...config, debug: false });
    const describe = async () => {
      const opened = await child.open();
      return opened.error ? opened : child.ask('describe', { parts });
    };
    try {
      const { value, error } = await child.supervise(call, timeoutMs, () => ({}), describe);
      if (error) throw error;
      return formatOf(program.script).withReport(program.script, isRecord(value) ? value : {});
    } finally {
      await child.retire();
    }
  }
}
