import type { Resolved } from '../catalog/catalog';
import type { Observer } from '../model/outcome';
import type { Engine } from '../run/engine';

export interface SqlEngine extends Engine {
  /** As the catalog's `resolve`, but it also finds a tool that only a guest or a server can tell of. */
  findScript(target: string, observer: Observer): Promise<Resolved>;
}
