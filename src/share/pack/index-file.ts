// pack.json: what packing found out, so that a pack resolves and installs nothing when it runs.
import type { Grants } from '../../model/grants';

export const INDEX_FILE = 'pack.json';
export const INDEX_VERSION = 1;
/** The folder of a pack that holds the tools' files. */
export const SOURCES = 'workspace';

export type PackedImport = { file: string } | { package: string };

/** A script's file or a server: what grants, variables and packages belong to. */
export interface PackedUnit {
  /** From SOURCES. */
  file: string;
  server?: string;
  /** The names of its tools that are offered. */
  tools: string[];
  permissions: Partial<Grants>;
  variables: string[];
  dependencies: Record<string, string>;
  /** From the pack's root. */
  toolbox?: { folder: string; versions: Record<string, string> };
  /** For each of its files, what each import stands for. All paths are from SOURCES. */
  imports: Record<string, Record<string, PackedImport>>;
}

export interface PackIndex {
  version: number;
  name: string;
  units: PackedUnit[];
}

const ACTS_ON_HOST =
  /^(?:(?:NODE|LD|DYLD|ELECTRON|TOOLCRIB|OPENSSL|UV)_.*|PATH|HOME|USERPROFILE|TMPDIR|TE?MP|(?:HTTPS?|NO)_PROXY)$/i;

/** Where a pack reads a tool's variable. One that would act on the pack's own process gets a prefix. */
export const environmentName = (variable: string): string =>
  ACTS_ON_HOST.test(variable) ? `PACK_${variable}` : variable;
