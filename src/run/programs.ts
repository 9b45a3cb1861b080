import type { Installer } from '../packages/installer';
import { ToolcribError } from '../base/errors';
import { isRecord } from '../base/json';
import type { Observer } from '../model/outcome';
import type { Launcher } from '../sandbox/launcher';
import { scriptId, type MetadataPart, type Script } from '../model/script';
import type { FileSnapshot } from '../store/file-snapshot';
import type { Store } from '../store/store';
import type { Call } from './call';
import type { Children } from './children';
import { Compiler } from '../modules/compilation';
import { ModuleGraph } from '../modules/module-graph';
import type { Program } from './program';
import type { CallConfig } from './call-config';
import { Semaphore } from '../base/semaphore';
import { formatOf } from '../formats';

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
  private readonly building = new Semaphore(1);

  constructor(
    private readonly root: string,
    private readonly store: Store,
    private readonly installer: Installer,
    private readonly settings: CallConfig,
    private readonly children: Children,
    private readonly launcher: Launcher,
  ) {
    this.compiler = new Compiler(store.cacheFolder);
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
      this.building.run(script.file, call.options.signal, async () => {
        const program = current() ?? (await this.build(call, reinstall));
        this.versions.set(scriptId(script), { source, program });
        return program;
      })
    );
  }

  private isCurrent({ script, graph, toolbox }: Program, call: Call): boolean {
    const isGranted = (name: string) => this.settings.installGrantsFor(call).build.includes(name);
    if (toolbox?.pendingBuilds.some(isGranted)) return false;
    const declaration = { name: script.name, key: script.file, dependencies: script.dependencies };
    return (
      graph.isCurrent(call.resolved.source) &&
      (!toolbox || this.installer.installed(declaration)?.id === toolbox.id)
    );
  }

  private async build(call: Call, reinstall: boolean): Promise<Program> {
    const graph = await ModuleGraph.read(call.resolved, this.compiler, this.store.home);
    let { script } = call.resolved;
    if (script.computed.includes('dependencies')) {
      const { dependencies } = await this.ask(call, { script, graph, withoutPackages: true }, [
        'dependencies',
      ]);
      script = { ...script, dependencies };
    }
    const { signal, onProgress, onLog }: Observer = call.options;
    const { build: packages, net } = this.settings.installGrantsFor(call);
    const request = {
      name: script.name,
      key: script.file,
      dependencies: script.dependencies,
      workspace: this.root,
      build: { packages, net, launcher: this.launcher },
    };
    const toolbox = await this.installer.ensure(request, { signal, onProgress, onLog, reinstall });
    const rest = script.computed.filter((part) => part !== 'dependencies');
    if (rest.length > 0) {
      const described = runnable(await this.ask(call, { script, graph, toolbox }, rest));
      script = { ...described, dependencies: script.dependencies, computed: [] };
    }
    return { script, graph, toolbox };
  }

  /** Loads the script in a guest of its own, only to hear what it says about itself. */
  private async ask(call: Call, program: Program, parts: MetadataPart[]): Promise<Script> {
    const { config, timeoutMs } = await this.settings.termsFor(program.script, call);
    const child = await this.children.start(call, program, { ...config, debug: false });
    try {
      const { value, error } = await child.supervise(
        call,
        timeoutMs,
        () => ({}),
        async () => {
          const opened = await child.open();
          return opened.error ? opened : child.ask('describe', { parts });
        },
      );
      if (error) throw error;
      return formatOf(program.script).withReport(program.script, isRecord(value) ? value : {});
    } finally {
      await child.retire();
    }
  }
}
