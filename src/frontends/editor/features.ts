import * as agents from './agents';
import * as assist from './assist';
import * as calls from './calls';
import * as changes from './changes';
import * as databases from './databases';
import * as language from './language';
import * as moves from './moves';
import * as notebook from './notebook';
import * as permissions from './permissions';
import * as run from './run';
import * as sandbox from './sandbox';
import * as servers from './servers';
import type { Services } from './services/services';
import * as sessions from './sessions';
import * as share from './share';
import * as testing from './testing';
import * as toolFolders from './tool-folders';
import * as tools from './tools';
import * as triggers from './triggers';
import * as variables from './variables';
import * as walkthrough from './walkthrough';

interface Feature {
  /** Registers, and returns at once. What it returns is for its tests. */
  activate(services: Services): unknown;
}

/** One row for each folder that has an index.ts. docs/extending-the-editor.md says how to add one. */
export const FEATURES: Readonly<Record<string, Feature>> = {
  permissions,
  run,
  sandbox,
  toolFolders,
  tools,
  variables,
  walkthrough,
  agents,
  assist,
  calls,
  changes,
  databases,
  language,
  moves,
  notebook,
  servers,
  sessions,
  share,
  testing,
  triggers,
};
