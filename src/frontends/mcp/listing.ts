import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { ToolcribError } from '../../base/errors';
import { Semaphore } from '../../base/semaphore';
import { kindOf } from '../../kinds';
import { Validators } from '../../schema/validators';
import type { Script } from '../../model/script';
import type { Workspace } from '../../workspace';
import { manualFor, mentionOf, type Manual } from './manuals';
import { uniqueNames } from './names';
import { advertisedInput, advertisedOutput, type Advertised } from '../../schema/agents/advertised';

const DESCRIBED_AT_ONCE = 4;

/** One version of one script, as far as it is known. */
interface Reading {
  /** As the catalog has it. */
  source: Script;
  script: Script;
  /** Absent while its schema is being asked for, and where it is broken. */
  input?: Advertised;
  output?: Advertised;
  pending?: Promise<void>;
}

export interface Entry extends Reading {
  name: string;
  manual?: Manual;
  /** What clients are shown. A broken script has none, though a call still says what is wrong with it. */
  tool?: Tool;
}

export interface ListingOptions {
  /** Asks a guest for computed metadata. */
  describe(script: Script): Promise<Script>;
  /** A computed schema has arrived. */
  onRead(): void;
  onWarning(message: string): void;
}

function entryFor(reading: Reading, name: string): Entry {
  const { script, input, output } = reading;
  const manual = manualFor(script, name);
  if (!input) return { ...reading, name, manual };
  const notes = [input.conditions.join('\n'), manual && mentionOf(manual)];
  const title = script.title ?? (script.name === name ? undefined : script.name);
  const description = [script.description || script.name, ...notes].filter(Boolean).join('\n\n');
  const tool = { name, title, description, inputSchema: input.schema, outputSchema: output?.schema };
  return { ...reading, name, manual, tool };
}

/** A workspace's tools under the names and schemas that agents know them by. */
export class Listing {
  private readings = new Map<string, Reading>();
  private readonly validators: Validators;
  private readonly turns = new Semaphore(DESCRIBED_AT_ONCE);

  constructor(
    private readonly workspace: Workspace,
    private readonly options: ListingOptions,
  ) {
    this.validators = new Validators(workspace.store.cacheFolder);
  }

  /** Walks the disk, and reads what has changed. `retry` also asks again for computed metadata that failed. */
  async update(retry: boolean): Promise<void> {
    const tools = (await this.workspace.catalog.list()).filter((script) => kindOf(script).forAgents);
    this.readings = new Map(
      tools.map((source) => {
        const known = this.readings.get(source.file);
        const reading: Reading = known?.source === source ? known : { source, script: source };
        // Computed metadata may come from an import. Asking again costs a few stats while none has changed.
        const mayDiffer = source.computed.length > 0 && !reading.pending && (retry || reading.input);
        const isDue = reading !== known || mayDiffer;
        if (isDue) reading.pending = this.read(reading).finally(() => (reading.pending = undefined));
        return [source.file, reading];
      }),
    );
    await this.settled((script) => script.computed.length === 0);
  }

  async settled(filter: (script: Script) => boolean = () => true): Promise<void> {
    await Promise.all([...this.readings.values()].map(({ source, pending }) => filter(source) && pending));
  }

  entries(): Entry[] {
    const readings = [...this.readings.values()];
    const names = uniqueNames(
      readings.map(({ script }) => script),
      this.workspace.root,
    );
    return readings.map((reading, at) => entryFor(reading, names[at]!));
  }

  private async read(reading: Reading): Promise<void> {
    const { source } = reading;
    const needsGuest = source.computed.some((part) => part !== 'dependencies');
    try {
      if (source.error) throw ToolcribError.fromInfo(source.error);
      const script = needsGuest
        ? await this.turns.run('', undefined, () => this.options.describe(source))
        : source;
      if (reading.input && script === reading.script) return;
      const { inputSchema, outputSchema } = script;
      // Clients refuse the whole list over one schema that is not valid.
      if (inputSchema) await this.validators.codeFor(inputSchema, { applyDefaults: true });
      if (outputSchema) await this.validators.codeFor(outputSchema, { applyDefaults: false });
      const output = outputSchema && advertisedOutput(outputSchema);
      Object.assign(reading, { script, input: advertisedInput(inputSchema), output });
    } catch (thrown) {
      const { code, message } = ToolcribError.from(thrown);
      reading.input = undefined;
      if (code !== 'CANCELLED') this.options.onWarning(`${source.file} is not offered: ${message}`);
    }
    if (source.computed.length > 0) setImmediate(this.options.onRead);
  }
}
