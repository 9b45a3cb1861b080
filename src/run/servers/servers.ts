import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { grantCommand } from '../../access/grant-advice';
import { missingGrants } from '../../access/grant-rules';
import { sandboxUnavailable, ToolcribError, tryOr } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { Semaphore } from '../../base/semaphore';
import { definitionText } from '../../catalog/server-list';
import type { ListedTool } from '../../formats/server/scripts';
import type { StoredGrants } from '../../model/grants';
import type { ServerScript } from '../../model/server';
import type { ServerGuestApi } from '../../protocol/server-guest';
import type { Guest } from '../../sandbox/guest';
import { shippedFile } from '../../shipped';
import { FileSnapshot } from '../../store/file-snapshot';
import type { Call, ChildConfig, RunParts, Scope } from '../call';
import type { Children } from '../children';
import { loadRequestFor, type Program } from '../program';
import { binOf } from './bin';
import { RunningServer } from './running-server';

const SWEEP_MS = 2000;

interface Kept {
  server: RunningServer;
  script: ServerScript;
  program: Program;
  config: ChildConfig;
  named: FileSnapshot[];
  stored: StoredGrants;
}

/**
 * The running servers: one for each scope and name. A server has state, so it is never ended for being idle or to
 * make room, only once it is no longer what its files, grants and variables ask for.
 */
export class Servers {
  private readonly kept = new Map<string, Kept>();
  private readonly starting = new Semaphore(1);
  private sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: RunParts,
    private readonly children: Children,
  ) {}

  /** Does `work` with the server that fits this call, which is started if need be. */
  async use<T>(
    call: Call,
    program: Program,
    { config, timeoutMs }: { config: ChildConfig; timeoutMs: number },
    work: (server: RunningServer, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const script = call.resolved.script as ServerScript;
    const { scope, signal, caller } = call.options;
    const key = `${scope?.id ?? ''}\0${script.server.name}`;
    await this.checkCommand(call, script, config);
    const { finished } = await this.starting.run(key, signal, async () => {
      const old = this.kept.get(key);
      const isUsable = !!old && (await old.server.isUsable());
      const isCurrent = isUsable && this.isCurrent(old, script, program);
      let server =
        isCurrent && !config.debug && isDeepStrictEqual(old.config, config) ? old.server : undefined;
      // Another tool's call may have fewer grants, which must not cost the user's server its state.
      const isSingleUse = !server && (config.dryRun || config.debug || (!!caller && isCurrent));
      if (!server) {
        if (old && !isSingleUse) {
          const why = isUsable ? 'its source, permissions or variables changed' : 'it had ended';
          call.activity.log('info', `Starting ${script.server.name} again, because ${why}.`);
          await this.drop(key);
        }
        const started = await this.start(call, script, program, config);
        if (!isSingleUse) this.keep(key, started);
        server = started.server;
      }
      const running = server;
      const working = running.during(call, timeoutMs, (stop) => work(running, stop));
      if (isSingleUse) void running.retire();
      // Boxed, so that the next call need not wait for this one.
      return { finished: working };
    });
    return finished;
  }

  async closeScope({ id }: Pick<Scope, 'id'>): Promise<void> {
    await Promise.all(
      [...this.kept.keys()].filter((key) => key.startsWith(`${id}\0`)).map((key) => this.drop(key)),
    );
  }

  /** The launcher ends the processes. */
  dispose(): void {
    clearInterval(this.sweeper);
    this.kept.clear();
  }

  private isCurrent(old: Kept, script: ServerScript, program: Program): boolean {
    const isSameCode = script.server.file
      ? old.program === program
      : old.program.toolbox?.id === program.toolbox?.id;
    return (
      isSameCode &&
      definitionText(old.script) === definitionText(script) &&
      old.named.every((source) => source.isCurrent())
    );
  }

  private async checkCommand(
    { activity }: Call,
    { server }: ServerScript,
    config: ChildConfig,
  ): Promise<void> {
    const { name, command } = server;
    if (command === undefined) return;
    if (config.debug) {
      const hint = 'A server in JavaScript or TypeScript can be, once it is given as "file".';
      throw new ToolcribError('INVALID_SCRIPT', `${name} is a command, which cannot be debugged here.`, {
        hint,
      });
    }
    if ((await this.parts.launcher.choose()).mechanism.level !== 'os') {
      const hint =
        'Run `toolcrib doctor` to see how to reach it. A server given as "file" or "package" runs without.';
      throw sandboxUnavailable(`${name} is a command, which needs sandbox level os.`, hint);
    }
    if (config.grants.run) return;
    activity.deny({ permission: 'run', target: command });
    await this.parts.catalog.listOnce();
    throw new ToolcribError('PERMISSION_DENIED', `${name} needs the permission to run ${command}.`, {
      hint: config.dryRun
        ? 'A dry run starts no programs. Run it for real.'
        : grantCommand(this.parts.catalog.targetOfServer(name), this.parts.root, { run: true }),
    });
  }

  private async start(
    call: Call,
    script: ServerScript,
    program: Program,
    config: ChildConfig,
  ): Promise<Kept> {
    const { catalog, store, launcher } = this.parts;
    const { scope, debug } = call.options;
    const { file, command, args, stateKey } = script.server;
    const bin = script.server.package ? binOf(script.server, program.toolbox!.folder) : undefined;
    const named = catalog.servers.namedSources(script);
    const own = file ? program.graph.readable : [];
    const snapshots = named.map((one) => new FileSnapshot(one, LIMITS.sourceBytes));
    const sources = [...snapshots, ...(file ? program.graph.sources : [])];
    const stored = store.grants.get(stateKey);
    const data = config.dryRun ? undefined : (scope?.foldersOf(script) ?? store.foldersOf(stateKey)).data;
    const policy = this.children.policyFor(program, config, data, scope);
    const guest: Guest<ServerGuestApi> = await launcher.startGuest(shippedFile('guest-server.js'), {
      ...policy,
      read: [...own, ...named, ...config.grants.read],
      ownsStdio: true,
    });
    const start = { args, variables: config.variables };
    const begin = () => {
      if (command) return guest.peer.call('startCommand', { ...start, command });
      if (bin) {
        const overlay = path.join(data ?? guest.process.spec.tmp, 'package');
        return guest.peer.call('startBin', { ...start, ...bin, overlay });
      }
      const request = loadRequestFor(program);
      const entry = debug ? program.graph.withSourceMap(request.entry) : request.entry;
      return guest.peer.call('startFile', { ...start, ...request, entry });
    };
    // What it lists under a session's or a dry run's grants may be less than the user's own server has.
    const isTypical = !scope?.grants && !config.dryRun;
    const onTools = (listed: ListedTool[]) => {
      // The list is kept on disk, so it must not quote a secret.
      const masked = call.activity.masker.maskValue(listed) as ListedTool[];
      if (isTypical || !catalog.servers.toolsOf(script))
        catalog.servers.remember(script, { listed: masked, sources });
    };
    const server = new RunningServer(guest, program, debug, begin, onTools);
    return { server, script, program, config, named: snapshots, stored };
  }

  private keep(key: string, started: Kept): void {
    this.kept.set(key, started);
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
  }

  private async drop(key: string): Promise<void> {
    const old = this.kept.get(key);
    this.kept.delete(key);
    await old?.server.retire();
  }

  /** A server works between calls too, so it must not outlast a revoked grant or its entry in toolcrib.json. */
  private sweep(): void {
    if (this.kept.size === 0) return;
    const { catalog, store, root } = this.parts;
    const defined = catalog.servers.all();
    // A slip in the file is no reason to lose a server's state.
    const isBroken = defined.some(({ error }) => error);
    for (const [key, { script, stored }] of this.kept) {
      const { stateKey } = script.server;
      const isDefined = isBroken || defined.some(({ server }) => server?.stateKey === stateKey);
      const wasRevoked = tryOr(() => !!missingGrants(stored, store.grants.get(stateKey), root), true);
      if (!isDefined || wasRevoked) void this.drop(key);
    }
  }
}
