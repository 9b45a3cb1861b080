import fs from 'node:fs';
import path from 'node:path';
import { secretValues } from '../../access/masking';
import { ToolcribError, tryOr } from '../../base/errors';
import { fieldsOf } from '../../base/json';
import { isInside } from '../../base/paths';
import { isFolder, realPathOf } from '../../base/real-path';
import { decodeSource } from '../../base/text';
import { discover } from '../../catalog/discovery';
import { manualOf } from '../../catalog/manual';
import { shownPath } from '../../catalog/names';
import { readConfig } from '../../catalog/server-list';
import { Masker } from '../../model/masker';
import { stateKeyOf } from '../../model/script';
import { secretsIn } from '../../model/secrets';
import { CONFIG_FILE, isServed } from '../../model/server';
import type { ModuleGraph } from '../../modules/module-graph';
import { FileSnapshot } from '../../store/file-snapshot';
import type { Workspace } from '../../workspace';
import { isPrivateFile, slashed, type Contents } from './contents';
import { SOURCES, type PackedImport, type PackedUnit } from './index-file';
import type { Unit } from './units';

/** A shorter value, such as "test", turns up in code by chance. */
const SHORTEST_SECRET = 8;

const refusal = (message: string, hint: string) =>
  new ToolcribError('INVALID_SCRIPT', `Cannot pack ${message}`, { hint });

/** A tool may read the folder that is named after it. Of that, only the files that its code names are packed. */
function namedData(graph: ModuleGraph): string[] {
  const code = [...graph.files].map((file) => decodeSource(fs.readFileSync(file))).join('\n');
  const isNamed = (name: string) => !name.startsWith('.') && !isPrivateFile(name) && code.includes(name);
  const own = path.dirname(graph.entry.file);
  if (!graph.readable.includes(own) || !isFolder(own)) return [];
  return [...discover(own, isNamed)].filter((found) => found.path === found.real).map(({ real }) => real);
}

/** Code often imports its package.json, for the version. */
function withoutRegistry(bytes: Buffer): Buffer {
  const { publishConfig, ...rest } = fieldsOf(
    tryOr((): unknown => JSON.parse(decodeSource(bytes)), undefined),
  );
  return publishConfig ? Buffer.from(`${JSON.stringify(rest, null, 2)}\n`) : bytes;
}

/** Copies the workspace's own files into a pack, and looks in each for what must not leave this machine. */
export class Sources {
  private readonly added = new Set<string>();

  private constructor(
    private readonly workspace: Workspace,
    private readonly contents: Contents,
    private readonly masker: Masker,
    private readonly warn: (message: string) => void,
  ) {}

  static async open(
    workspace: Workspace,
    contents: Contents,
    units: Unit[],
    warn: (message: string) => void,
  ): Promise<Sources> {
    const masker = new Masker();
    for (const [script] of units) {
      const values = secretValues(
        script,
        workspace.store.variables.get(stateKeyOf(script)),
        await workspace.secretsOf(script),
      );
      masker.add(values.filter(({ length }) => length >= SHORTEST_SECRET));
    }
    return new Sources(workspace, contents, masker, warn);
  }

  nameOf(file: string): string {
    return slashed(path.relative(this.workspace.root, file));
  }

  addUnit(unit: Unit, graph: ModuleGraph): void {
    const [script] = unit;
    const { catalog, root } = this.workspace;
    const imported = [...graph.imports.values()].flatMap((targets) =>
      [...targets.values()].flatMap((found) => (found.kind === 'file' ? found.file : [])),
    );
    const code =
      isServed(script) && !script.server.file
        ? []
        : new Set([...graph.files, ...imported, ...namedData(graph)]);
    const named = isServed(script) ? catalog.servers.namedSources(script) : [];
    const manuals = unit.flatMap((tool) => manualOf(tool) ?? []).filter((file) => realPathOf(file) === file);
    for (const file of [...code, ...named, ...manuals]) {
      if (!isInside(file, root)) {
        const message = `${script.name}: it imports ${shownPath(file, root)}, which lies outside the workspace.`;
        throw refusal(message, 'Pack from a folder that holds both, with --workspace.');
      }
      if (isPrivateFile(file))
        throw refusal(
          `${script.name}: it imports ${this.nameOf(file)}.`,
          'Declare those settings as variables.',
        );
      const bytes = fs.readFileSync(file);
      this.add(this.nameOf(file), path.basename(file) === 'package.json' ? withoutRegistry(bytes) : bytes);
    }
  }

  importsOf(graph: ModuleGraph): PackedUnit['imports'] {
    const imports: PackedUnit['imports'] = {};
    for (const [from, targets] of graph.imports) {
      for (const [specifier, found] of targets) {
        const note = (target: PackedImport) =>
          (imports[this.nameOf(from)] = { ...imports[this.nameOf(from)], [specifier]: target });
        if (found.kind === 'file') note({ file: this.nameOf(found.file) });
        else if (found.kind === 'package' && found.range !== undefined) note({ package: found.specifier });
        else if (found.kind === 'package' && found.installed) {
          // Its name in a registry could be a stranger's.
          throw refusal(
            `${this.nameOf(from)}: it imports "${specifier}", which is installed but has no range in a registry.`,
            "List it in package.json, or among the tool's dependencies.",
          );
        } else
          this.warn(
            `${this.nameOf(from)} imports "${specifier}", which nothing declares, so the pack may lack it.`,
          );
      }
    }
    return imports;
  }

  /** toolcrib.json with only the packed servers, and without the values of their secret variables. */
  addConfig(units: Unit[]): void {
    const { root, catalog } = this.workspace;
    const { servers } = readConfig(new FileSnapshot(catalog.servers.file), root).config;
    const packed = units.flatMap(([{ server }]) => {
      if (!server) return [];
      const {
        package: declared,
        bin,
        args,
        env,
        permissions,
      } = servers.find(({ name }) => name === server.name)!.fields;
      const values = Object.entries(fieldsOf(env)).map(([name, value]) => {
        if (secretsIn({ [name]: value }).length === 0) return [name, value];
        this.warn(`The value of ${name} in ${CONFIG_FILE} is a secret, and was left out.`);
        return [name, ''];
      });
      const file = server.file && this.nameOf(server.file);
      return [
        [server.name, { file, package: declared, bin, args, env: Object.fromEntries(values), permissions }],
      ];
    });
    const unseen = units
      .map(([{ file }]) => file)
      .filter((file) => catalog.inquiries.noteOn(file)?.wasFruitful);
    const include = unseen.map((file) => this.nameOf(file).replace(/[*?[\]{}()!@+]/g, '\\$&'));
    const config = { version: 1, include, servers: Object.fromEntries(packed) as object };
    this.add(CONFIG_FILE, Buffer.from(`${JSON.stringify(config, null, 2)}\n`));
  }

  private add(name: string, bytes: Buffer): void {
    if (this.added.has(name)) return;
    this.added.add(name);
    const text = decodeSource(bytes);
    if (this.masker.mask(text) !== text) {
      const hint =
        'Remove it there, and read it from the variable. If it is no secret, give the variable `writeOnly: false`.';
      throw refusal(`${name}: it holds the value of a secret variable.`, hint);
    }
    const { root } = this.workspace;
    if ([root, JSON.stringify(root).slice(1, -1)].some((spelling) => text.includes(spelling)))
      this.warn(`${name} spells out the path of this workspace, which other machines do not have.`);
    this.contents.add(`${SOURCES}/${name}`, bytes);
  }
}
