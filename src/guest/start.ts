import { syncBuiltinESMExports } from 'node:module';
import type { BaseGuestApi, BaseHostApi, Confinement } from '../protocol/guest';
import { handlerIn, type Handlers } from '../protocol/rpc';
import { Denier } from './guards/denier';
import { guardFiles } from './guards/files';
import { guardNetwork } from './guards/network';
import { guardPrograms } from './guards/programs';
import { HostLink } from './host-link';
import { captureOutput } from './output';

/** The start of every guest: no request of `Api` is served until the guards are up. */
export function startGuest<Api, HostApi>(
  serve: (host: HostLink<HostApi & BaseHostApi>, confinement: Confinement) => Handlers<Api>,
): void {
  if (!process.permission) {
    console.error("This guest runs only under Node's permission model.");
    process.exit(1);
  }
  delete process.env.PWD;
  let handlers: object = {
    confine(confinement) {
      const denier = new Denier(base);
      guardFiles(confinement, denier);
      guardNetwork(confinement, denier);
      guardPrograms(confinement, denier);
      captureOutput(base);
      syncBuiltinESMExports();
      handlers = serve(host, confinement);
    },
  } satisfies Handlers<BaseGuestApi>;
  const host = new HostLink<HostApi & BaseHostApi>((method) => handlerIn(handlers, method));
  const base = host as HostLink;
}
