import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cancelled, ToolcribError } from '../../base/errors';
import { isFolder } from '../../base/real-path';
import { compactGrants, type Grants } from '../../model/grants';
import type { Observer } from '../../model/outcome';
import { scriptId } from '../../model/script';
import { CONFIG_FILE } from '../../model/server';
import { declaredVariables, type Variable } from '../../model/variables';
import { declarationOf, type InstallRequest } from '../../packages/installer';
import { keyOf, rangesOf, resolveWithPeers, type RangeOf } from '../../packages/lock/graph';
import { SCHEMA_CONVERTERS } from '../../protocol/script-guest';
import { ownTempPrefix } from '../../sandbox/temp-folders';
import { shippedFile } from '../../shipped';
import { causeOfWriteFault, makeFolder, removeTree, replaceFile } from '../../store/disk';
import type { Workspace } from '../../workspace';
import { Contents } from './contents';
import { INDEX_FILE, INDEX_VERSION, type PackedUnit, type PackIndex } from './index-file';
import { aboutPack, bundleManifest, packageJson, PROGRAM } from './manifests';
import { Sources } from './sources';
import { addToolbox } from './toolbox';
import { unitsFor, type Unit } from './units';

export const EXTENSIONS = { npm: '.tgz', mcpb: '.mcpb' } as const;
export type PackFormat = keyof typeof EXTENSIONS;

export interface PackRequest extends Observer {
  /** None stands for every tool of the workspace. */
  targets: readonly string[];
  format: PackFormat;
  name: string;
  /** Absolute. */
  out: string;
}

export interface PackResult {
  file: string;
  tools: { name: string; permissions: Partial<Grants>; variables: string[] }[];
  warnings: string[];
}

const RUNTIME = ['guest-script.js', 'guest-server.js', SCHEMA_CONVERTERS, 'THIRD-PARTY-NOTICES.txt'];
const ONLY_FOR_AUTHORS = /^lib-(?:tar|jszip|js-yaml|chokidar|interceptors|kubernetes)\.js$/;

export const isPackName = (name: string): boolean =>
  name.length <= 214 && /^(?:@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]*$/.test(name);

function checkRequest({ name, out }: PackRequest): void {
  if (!isPackName(name)) {
    throw new ToolcribError('INVALID_PARAMS', `"${name}" is not a name for a pack.`, {
      hint: 'Use lowercase letters, digits and hyphens, as in weather-tools.',
    });
  }
  if (isFolder(out) || (fs.existsSync(out) && !/\.(?:tgz|tar\.gz|mcpb)$/i.test(out))) {
    throw new ToolcribError('INVALID_PARAMS', `${out} exists, and is not a pack.`, {
      hint: 'Name a file that ends in .tgz or .mcpb.',
    });
  }
}

/** Each name once, as strict as any tool declares it. */
function variablesOf(units: Unit[]): Variable[] {
  const byName = new Map<string, Variable>();
  for (const variable of units.flat().flatMap(declaredVariables)) {
    const first = byName.get(variable.name) ?? variable;
    byName.set(variable.name, {
      ...first,
      required: first.required || variable.required,
      secret: first.secret || variable.secret,
      default: first.default === variable.default ? first.default : undefined,
    });
  }
  return [...byName.values()];
}

/** Gathers one pack's files. */
class Packer {
  readonly warnings = new Set<string>();
  private readonly toolboxes = new Map<string, PackedUnit['toolbox']>();

  constructor(
    private readonly workspace: Workspace,
    private readonly contents: Contents,
    private readonly observer: Observer,
  ) {}

  async addUnits(units: Unit[]): Promise<PackedUnit[]> {
    const { workspace, contents } = this;
    const { runner } = await workspace.engine();
    const sources = await Sources.open(workspace, contents, units, (message) => this.warnings.add(message));
    sources.addConfig(units);
    const packed: PackedUnit[] = [];
    for (const unit of units) {
      const [first] = unit;
      const resolved = await workspace.catalog.resolve(scriptId(first));
      const { script, graph } = await runner.read(resolved, this.observer);
      sources.addUnit(unit, graph);
      const imports = sources.importsOf(graph);
      const request = { ...declarationOf(script), workspace: workspace.root };
      packed.push({
        ...(first.server
          ? { file: CONFIG_FILE, server: first.server.name }
          : { file: sources.nameOf(first.file) }),
        tools: unit.map(({ name }) => name),
        permissions: this.permissionsOf(unit),
        variables: variablesOf([unit]).map(({ name }) => name),
        dependencies: script.dependencies,
        toolbox: await this.toolboxFor(await this.withPeers(request, graph.peerRanges)),
        imports,
      });
    }
    return packed;
  }

  addRuntime(): void {
    const libraries = fs
      .readdirSync(shippedFile())
      .filter((name) => /^lib-.*\.js$/.test(name) && !ONLY_FOR_AUTHORS.test(name));
    for (const name of [...RUNTIME, ...libraries])
      this.contents.add(`dist/${name}`, fs.readFileSync(shippedFile(name)));
    this.contents.add(PROGRAM, fs.readFileSync(shippedFile(path.basename(PROGRAM))), true);
  }

  private permissionsOf([{ name, permissions = {} }]: Unit): Partial<Grants> {
    const { build: _build, ...kept } = permissions;
    for (const given of [...(kept.read ?? []), ...(kept.write ?? [])]) {
      if (path.isAbsolute(given))
        this.warnings.add(`${name} asks for ${given}, which other machines may not have.`);
      else if (!given.startsWith('~'))
        this.warnings.add(
          `${name} asks for ${given}, which will be a path inside the pack. What is there now is not packed.`,
        );
    }
    return compactGrants(kept);
  }

  private async withPeers(request: InstallRequest, rangeOf: RangeOf | undefined): Promise<InstallRequest> {
    if (!rangeOf) return request;
    const { installer } = this.workspace;
    const locked = installer.lockIn(request.workspace).lookUp(request)?.graph;
    const graph = await resolveWithPeers(request.dependencies, locked, rangeOf, (dependencies) =>
      installer.resolve({ ...request, dependencies }, this.observer),
    );
    return { ...request, dependencies: rangesOf(graph) };
  }

  private async toolboxFor(request: InstallRequest): Promise<PackedUnit['toolbox']> {
    if (Object.keys(request.dependencies).length === 0) return undefined;
    const key = keyOf(request.dependencies);
    if (this.toolboxes.has(key)) return this.toolboxes.get(key);
    const into = `toolboxes/${this.toolboxes.size}`;
    await this.workspace.installer.withFreshInstall(
      request,
      this.observer,
      async ({ folder, versions, pendingBuilds }) => {
        for (const name of await addToolbox(this.contents, folder, into, this.observer.signal))
          this.warnings.add(
            `${name} has platform binaries, so the pack may work only on ${process.platform}-${process.arch}.`,
          );
        for (const name of pendingBuilds)
          this.warnings.add(
            `${name} has an install script, which a pack never runs. Try the pack before you share it.`,
          );
        this.toolboxes.set(key, { folder: into, versions });
      },
    );
    return this.toolboxes.get(key);
  }
}

async function writeArchive(contents: Contents, { format, out, signal }: PackRequest): Promise<void> {
  const { writeTarball, writeZip } = await import('./archive');
  try {
    makeFolder(path.dirname(out));
    await replaceFile(out, (draft) => (format === 'npm' ? writeTarball : writeZip)(contents, draft, signal));
  } catch (error) {
    if (signal?.aborted) throw cancelled();
    throw new ToolcribError('CRASHED', `Cannot write ${out}: ${causeOfWriteFault(error)}.`, {
      hint: 'Choose another place.',
    });
  }
}

/** Writes one file that serves the tools over MCP wherever there is Node. */
export async function packTools(workspace: Workspace, request: PackRequest): Promise<PackResult> {
  checkRequest(request);
  const { name, signal, onProgress, onLog } = request;
  const observer = { signal, onProgress, onLog };
  const units = await unitsFor(workspace, request.targets, observer);
  const contents = new Contents(fs.mkdtempSync(path.join(os.tmpdir(), ownTempPrefix())));
  try {
    const packer = new Packer(workspace, contents, observer);
    const index: PackIndex = { version: INDEX_VERSION, name, units: await packer.addUnits(units) };
    const about = aboutPack(name, workspace.root, units.flat());
    packer.addRuntime();
    contents.addJson(INDEX_FILE, index);
    contents.addJson('package.json', packageJson(about));
    if (request.format === 'mcpb')
      contents.addJson('manifest.json', bundleManifest(about, units.flat(), variablesOf(units)));
    onProgress?.({ message: `Writing ${path.basename(request.out)}` });
    await writeArchive(contents, request);
    const tools = index.units.flatMap(({ tools: names, permissions, variables }) =>
      names.map((tool) => ({ name: tool, permissions, variables })),
    );
    return { file: request.out, tools, warnings: [...packer.warnings] };
  } finally {
    await removeTree(contents.folder).catch(() => undefined);
  }
}
