import type { SecretSource } from '../access/variables';
import type { Catalog, Resolved } from '../catalog/catalog';
import type { Descriptions } from '../catalog/descriptions';
import type { Grants } from '../model/grants';
import type { Masker } from '../model/masker';
import type { SandboxLevel } from '../model/outcome';
import type { ProxySource } from '../model/proxy';
import type { RunOptions } from '../model/run-options';
import type { HttpHostApi, HttpMode } from '../protocol/http';
import type { UntrustedHandlers } from '../protocol/rpc';
import type { Activity } from '../sandbox/activity';
import type { Policy } from '../sandbox/policy';
import type { Script } from '../model/script';
import type { Imports } from '../modules/module-graph';
import type { Installer, Toolbox } from '../packages/installer';
import type { Launcher } from '../sandbox/launcher';
import type { Store } from '../store/store';

/** What packing settled for a script. */
export interface PackedProgram {
  dependencies: Script['dependencies'];
  toolbox?: Toolbox;
  imports: Imports;
}

/** What the calls of one workspace share. */
export interface RunParts {
  root: string;
  catalog: Catalog;
  descriptions: Descriptions;
  store: Store;
  installer: Installer;
  launcher: Launcher;
  secretsOf?: SecretSource;
  proxyOf?: ProxySource;
  dotenv?: Record<string, string>;
  keepWarm: boolean;
  poolMiB?: number;
  /** Set in a pack, which resolves and installs nothing. */
  packed?: (script: Script) => PackedProgram;
}

/** Records or replays the HTTP requests of a call, and of the scripts that it calls. */
export interface Traffic {
  readonly mode: HttpMode;
  readonly handlers: Partial<UntrustedHandlers<HttpHostApi>>;
  /** Sees a script's variables, and may add to them. Those in `secretStorage` are secret whatever their names. */
  variablesFor(
    script: Script,
    given: Record<string, string>,
    secretStorage: Record<string, string>,
  ): Record<string, string>;
}

/** A world apart from the user's own, with its own children and storage: a session, or a file of saved cases. */
export interface Scope {
  readonly id: string;
  /** Both exist. `data` is the script's writable folder; `state` holds its storage, and no guest sees it. */
  foldersOf(script: Script): { data: string; state: string };
  /** Where set, these are all the grants there are, and the user's stored variables and secrets stay out. */
  readonly grants?: Grants;
  readonly policy?: Partial<Pick<Policy, 'cwd' | 'mounts' | 'ownWrite'>>;
  readonly traffic?: Traffic;
}

/** What other parts of the core may add to a call. */
export interface CallOptions extends RunOptions {
  scope?: Scope;
  /** Learns the secrets of the call and of the scripts that it calls, for a caller that shows the value. */
  masker?: Masker;
  /** The parameters are the function's list of arguments. */
  spread?: boolean;
  /** More that the guest may ask of the host during this call. */
  handlers?: object;
  /** Runs it in a fresh child with no time limit, once a debugger has attached to this address. */
  debug?: (inspectorUrl: string) => Promise<void>;
  /** A script may be waiting for this call, which therefore must not wait for room among the children. */
  skipsQueue?: boolean;
  /** Set where another script made the call. `files` are the scripts that wait for it, the outermost first. */
  caller?: { grants: Grants; files: readonly string[] };
}

/** What a call's child is started with. A change in any of it needs another child. */
export interface ChildConfig {
  grants: Grants;
  variables: Record<string, string>;
  memoryMiB: number;
  dryRun: boolean;
  debug: boolean;
  http?: HttpMode;
}

/** One call under way. */
export interface Call {
  readonly resolved: Resolved;
  readonly options: CallOptions;
  readonly activity: Activity;
  /** Set once a child has been started. */
  level?: SandboxLevel;
}
