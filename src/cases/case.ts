import type { Catalog } from '../catalog/catalog';
import { MIB } from '../base/limits';
import type { Outcome } from '../model/outcome';
import type { CallOptions } from '../run/call';
import type { Engine } from '../run/engine';
import type { Script } from '../model/script';
import type { SqlService } from '../sql/service';
import type { Store } from '../store/store';

export const CASES_VERSION = 1;
export const CASE_FILE_BYTES = 4 * MIB;

export type Expectation = { value: unknown } | { match: unknown } | { error: string; message?: string };

/** As it stands in the file, with its placeholders. */
export interface Case {
  name: string;
  params?: unknown;
  /** Absent in a case that is waiting for its first `--update`. */
  expect?: Expectation;
  dryRun?: boolean;
  env?: Record<string, string>;
  ignore?: string[];
  /** The parts of a request that may differ from its recording. */
  ignoreInRequests?: string[];
  /** For a row action: the rows of each table. It runs on the first table. */
  before?: Record<string, Record<string, unknown>[]>;
  /** The rows that it runs on. By default, all. */
  rowIds?: (string | number)[];
  /** SQL that runs before the tables are filled. */
  setup?: string;
}

export interface PlacedCase extends Case {
  /** Where it starts in its file, from 1. */
  line: number;
}

/** What cases need of a workspace. */
export interface CaseParts {
  root: string;
  catalog: Catalog;
  store: Store;
  engine(): Promise<Engine>;
  sql(): Promise<SqlService>;
  known(script: Script): Script;
  secretsOf(script: Script): Promise<Record<string, string>>;
  run(target: string, params?: unknown, options?: CallOptions): Promise<Outcome>;
}
