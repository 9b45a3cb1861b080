import { annotationsWith } from '../../access/hints';
import { ToolcribError, tryOr } from '../../base/errors';
import { Semaphore } from '../../base/semaphore';
import { kindOf } from '../../kinds';
import { problemsOf } from '../../schema/agents/client-rules';
import { descriptionOf } from '../../schema/agents/definition';
import { Validators } from '../../schema/validators';
import { scriptId, stateKeyOf, type Script, type ToolAnnotations } from '../../model/script';
import type { FailedInquiry } from '../../run/inquirer';
import type { Workspace } from '../../workspace';
import { manualFor, mentionOf } from './manuals';
import { uniqueNames, validName } from './names';
import type { Selection } from './selection';
import type { ToolEntry } from './tool-provider';
import {
  advertisedInput,
  advertisedOutput,
  type Advertised,
  type AdvertisedInput,
} from '../../schema/agents/advertised';
import { isWholeServer } from '../../model/server';

const DESCRIBED_AT_ONCE = 4;

/** What is known so far about one version of a script. */
interface ScriptState {
  /** As the catalog has it. */
  source: Script;
  script: Script;
  /** Absent while its schema is being asked for, and where it is broken. */
  input?: AdvertisedInput;
  output?: Advertised;
  pending?: Promise<void>;
}

export type Entry = ScriptState & ToolEntry;

export interface ListingOptions {
  /** Asks a guest for computed metadata. */
  describe(script: Script): Promise<Script>;
  /** Asks guests for the tools that syntax does not show. */
  inquire(retry: boolean): Promise<FailedInquiry[]>;
  only?: Selection;
  /** A computed schema has arrived. */
  onRead(): void;
  onWarning(message: string): void;
}

function entryFor(state: ScriptState, name: string, annotations?: ToolAnnotations): Entry {
  const { script, input, output } = state;
  const manual = manualFor(script, name);
  if (!input) return { ...state, name, manual };
  const title = script.title ?? annotations?.title ?? (script.name === name ? undefined : script.name);
  const description = [descriptionOf(script, input), manual && mentionOf(manual)]
    .filter(Boolean)
    .join('\n\n');
  const tool = {
    name,
    title,
    description,
    inputSchema: input.schema,
    outputSchema: output?.schema,
    annotations,
  };
  return { ...state, name, manual, tool };
}

/** A workspace's tools under the names and schemas that agents know them by. */
export class Listing {
  private scripts = new Map<string, ScriptState>();
  private inquiring: Promise<void> | undefined;
  private readonly warned = new WeakSet<ToolcribError>();
  private readonly validators: Validators;
  private readonly describing = new Semaphore(DESCRIBED_AT_ONCE);

  constructor(
    private readonly workspace: Workspace,
    private readonly options: ListingOptions,
  ) {
    this.validators = new Validators(workspace.store.cacheFolder);
  }

  /** Reads what has changed, among these paths or anywhere. `retry` also asks again for computed metadata that failed. */
  async update(retry: boolean, changed?: string[]): Promise<void> {
    const { catalog } = this.workspace;
    this.take(await (changed ? catalog.listAfter(changed) : catalog.list()), retry);
    this.inquiring ??= this.inquire(retry).finally(() => (this.inquiring = undefined));
    await this.settled((script) => script.computed.length === 0);
  }

  private async inquire(retry: boolean): Promise<void> {
    const { catalog } = this.workspace;
    const before = catalog.current();
    for (const { file, error } of await this.options.inquire(retry).catch(() => [])) {
      if (!this.warned.has(error)) this.options.onWarning(`${file} is not offered: ${error.message}`);
      this.warned.add(error);
    }
    if (catalog.current() === before) return;
    this.take(catalog.current(), false);
    setImmediate(this.options.onRead);
  }

  private take(listed: Script[], retry: boolean): void {
    const tools = listed.filter((script) => kindOf(script).forAgents);
    this.scripts = new Map(
      tools.map((source) => {
        if (!this.mayBeSelected(source)) return [scriptId(source), { source, script: source }];
        const known = this.scripts.get(scriptId(source));
        const state: ScriptState = known?.source === source ? known : { source, script: source };
        // Computed metadata may depend on an imported file. Asking again is cheap while no file has changed.
        const mayDiffer = source.computed.length > 0 && !state.pending && (retry || state.input);
        const isDue = state !== known || mayDiffer;
        if (isDue) state.pending = this.read(state).finally(() => (state.pending = undefined));
        return [scriptId(source), state];
      }),
    );
  }

  /** Without a filter, it also waits for the tools that are still to be found. */
  async settled(filter?: (script: Script) => boolean): Promise<void> {
    if (!filter) await this.inquiring;
    await Promise.all(
      [...this.scripts.values()].map(({ source, pending }) => (filter?.(source) ?? true) && pending),
    );
  }

  entries(): Entry[] {
    const states = [...this.scripts.values()].filter(({ source }) => !isWholeServer(source));
    const scripts = states.map(({ script }) => script);
    const names = uniqueNames(scripts, this.workspace.root);
    return states.flatMap((state, at) =>
      this.isSelected(state.script) ? entryFor(state, names[at]!, this.annotationsOf(state.script)) : [],
    );
  }

  /** The server whose tools are still unknown, and one of which an agent may mean by this name. */
  serverFor(name: string): Script | undefined {
    const sources = [...this.scripts.values()].map(({ source }) => source);
    const server = sources.find(
      (source) => isWholeServer(source) && name.startsWith(`${validName(source)}_`),
    );
    return server && this.mayBeSelected(server) ? server : undefined;
  }

  private isSelected(script: Script): boolean {
    return this.options.only?.has([script.name, validName(script)], script.file) ?? true;
  }

  /** What is not served is neither loaded nor started, unless only that tells a tool's name. */
  private mayBeSelected(source: Script): boolean {
    if (this.isSelected(source)) return true;
    if (!isWholeServer(source)) return source.computed.includes('metadata');
    const advertised = validName({ ...source, name: `${source.name}/x` }).slice(0, -1);
    return this.options.only!.mayHave([`${source.name}/`, advertised]);
  }

  /** Grants that cannot be read vouch for nothing. */
  private annotationsOf(script: Script): ToolAnnotations | undefined {
    const { annotations } = script;
    return tryOr(
      () => annotationsWith(this.workspace.store.grants.get(stateKeyOf(script)), annotations),
      annotations,
    );
  }

  private async read(state: ScriptState): Promise<void> {
    const { source } = state;
    const needsGuest = source.computed.some((part) => part !== 'dependencies');
    try {
      if (source.error) throw ToolcribError.fromInfo(source.error);
      const script = needsGuest
        ? await this.describing.run('', undefined, () => this.options.describe(source))
        : source;
      if (isWholeServer(source)) {
        // Now the catalog has its tools in its place.
        this.take(this.workspace.catalog.current(), false);
        await this.settled((other) => other.computed.length === 0);
        return this.options.onRead();
      }
      if (state.input && script === state.script) return;
      const { inputSchema, outputSchema } = script;
      // Clients refuse the whole list over one schema that is not valid.
      if (inputSchema) await this.validators.codeFor(inputSchema, { applyDefaults: true });
      if (outputSchema) await this.validators.codeFor(outputSchema, { applyDefaults: false });
      const output = outputSchema && advertisedOutput(outputSchema);
      const input = advertisedInput(inputSchema);
      Object.assign(state, { script, input, output });
      // The checker reports the others.
      for (const problem of needsGuest
        ? problemsOf(script.name, descriptionOf(script, input), input.schema)
        : [])
        this.options.onWarning(`${script.name}: ${problem.message}`);
    } catch (thrown) {
      const { code, message } = ToolcribError.from(thrown);
      state.input = undefined;
      if (code !== 'CANCELLED') this.options.onWarning(`${scriptId(source)} is not offered: ${message}`);
    }
    if (source.computed.length > 0) setImmediate(this.options.onRead);
  }
}
