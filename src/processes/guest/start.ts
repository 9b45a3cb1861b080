// First, so that it holds for the imports below.
import './allow-code-cache';
import { syncBuiltinESMExports } from 'node:module';
import {
  DEBUG_ARGUMENT,
  type BaseGuestApi,
  type BaseHostApi,
  type Confinement,
  type DebugHostApi,
} from '../../protocol/guest';
import { handlerIn, type Handlers } from '../../protocol/rpc';
import { Denier } from './guards/denier';
import { guardFiles } from './guards/files';
import { guardNetwork } from './guards/network';
import { offerProxyToPrograms } from './guards/program-proxy';
import { guardPrograms } from './guards/programs';
import { HostLink } from './host-link';
import { forwardOutput } from './output';

/** The start of every guest: no request of `Api` is served until the guards are up. */
export function startGuest<Api, HostApi>(
  serve: (host: HostLink<HostApi & BaseHostApi>, confinement: Confinement) => Handlers<Api>,
  { keepsOutput = false } = {},
): void {
  const forDebugger = process.argv.includes(DEBUG_ARGUMENT);
  if (!process.permission && !forDebugger) {
    console.error("This guest runs only under Node's permission model.");
    process.exit(1);
  }
  delete process.env.PWD;
  let handlers: object = {
    confine(confinement) {
      const denier = new Denier(base);
      const { broker, run, level } = confinement;
      if (broker && run && level === 'os') offerProxyToPrograms(broker);
      guardFiles(confinement, denier);
      guardNetwork(confinement, denier);
      guardPrograms(confinement, denier);
      if (!keepsOutput) forwardOutput(base);
      syncBuiltinESMExports();
      handlers = { ...serve(host, confinement), ...(forDebugger && { inspect: () => awaitDebugger(host) }) };
    },
  } satisfies Handlers<Pick<BaseGuestApi, 'confine'>>;
  const host = new HostLink<HostApi & BaseHostApi>((method) => handlerIn(handlers, method));
  const base = host as HostLink;
}

async function awaitDebugger(host: unknown): Promise<void> {
  const inspector = await import('node:inspector');
  inspector.open(0, '127.0.0.1');
  (host as HostLink<DebugHostApi>).notify('inspecting', { url: inspector.url()! });
  inspector.waitForDebugger();
}
