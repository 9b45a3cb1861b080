import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../protocol/errors';
import type { LogEntry, Observer } from '../protocol/outcome';
import { Validators } from '../schema/validators';
import type { AgentSession } from '../sessions/agent';
import { isMcpResult, type McpContent } from '../sessions/results';
import { uniqueNames } from './names';
import { refusals, resultOf, text } from './results';
import { advertisedInput } from './schemas/advertised';
import type { Offering } from './server';

/** MCP's text blocks have no label, and a model must still tell output from errors and the exit code. */
function labelled({ description, ...block }: McpContent): McpContent[] {
  if (description === undefined || description === 'stdout') return [block];
  return block.text ? [{ ...block, text: `${description}: ${block.text}` }] : [];
}

/** Offers one session's shell, files and browser, and the workspace's tools inside it. */
export class SessionTools implements Offering {
  private readonly validators: Validators;
  private originals = new Map<string, { name: string; wrapped: boolean }>();

  constructor(
    private readonly session: AgentSession,
    cacheFolder: string,
    private readonly calls: { timeoutMs?: number; onLog(entry: LogEntry): void },
  ) {
    this.validators = new Validators(cacheFolder);
  }

  async listTools(): Promise<Tool[]> {
    const infos = await this.session.listTools();
    const names = uniqueNames(
      infos.map(({ name }) => ({ name, file: name })),
      '',
    );
    const [tools, originals]: [Tool[], typeof this.originals] = [[], new Map()];
    for (const [at, { name, description, inputSchema }] of infos.entries()) {
      try {
        if (!this.session.isBuiltIn(name))
          await this.validators.codeFor(inputSchema, { applyDefaults: true });
        const { schema, wrapped, conditions } = advertisedInput(inputSchema);
        originals.set(names[at]!, { name, wrapped });
        tools.push({
          name: names[at]!,
          description: [description, ...conditions].join('\n'),
          inputSchema: schema,
        });
      } catch (thrown) {
        this.calls.onLog({ level: 'warn', message: `${name} is not offered: ${messageOf(thrown)}` });
      }
    }
    this.originals = originals;
    return tools;
  }

  async callTool(
    advertised: string,
    args: Record<string, unknown>,
    observer: Observer,
  ): Promise<CallToolResult> {
    if (!this.session.isBuiltIn(advertised) && !this.originals.has(advertised)) await this.listTools();
    const { name = advertised, wrapped } = this.originals.get(advertised) ?? {};
    const outcome = await this.session.callTool(name, wrapped ? args.input : args, {
      ...this.calls,
      ...observer,
    });
    if (!this.session.isBuiltIn(name) || !isMcpResult(outcome.value)) return resultOf(outcome);
    // The error's message is already the text of that result, unless it has what was printed before a timeout.
    if (!outcome.ok && outcome.error.code !== 'TIMEOUT') return resultOf({ ...outcome, value: undefined });
    const content = outcome.value.content.flatMap(labelled) as CallToolResult['content'];
    return { content: [...content, ...refusals(outcome.denied).map(text)], isError: outcome.value.isError };
  }
}
