import * as permissions from './permissions';
import * as run from './run';
import * as sandbox from './sandbox';
import type { Services } from './services/services';
import * as toolFolders from './tool-folders';
import * as tools from './tools';
import * as variables from './variables';

interface Feature {
  /** Registers, and returns at once. What it returns is for its tests. */
  activate(services: Services): unknown;
}

/** One row for each folder beside this file. docs/editor.md says how to add one. */
export const FEATURES: Readonly<Record<string, Feature>> = {
  permissions,
  run,
  sandbox,
  toolFolders,
  tools,
  variables,
};
