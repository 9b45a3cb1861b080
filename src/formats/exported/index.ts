import type { Outline } from '../../authoring/rule-context';
import { object } from '../../authoring/shapes';
import { nameAt, SETTINGS_EXPORT } from '../../model/exported-tools';
import type { Script } from '../../model/script';
import { computed, fieldOf, isContainer, toJson, unlessAbsent, written } from '../../syntax/value';
import type { Value } from '../../syntax/value';
import { blankScript } from '../declarations';
import type { Format, ParsedFile } from '../format';
import { DEPENDENCIES, ENVIRONMENT, PERMISSIONS } from '../shapes';
import { findTools, hasExecute, type FoundTool } from './find';
import { inquiry } from './inquiry';
import { readSettings, refuseWithoutExecute, setNames, withExportedReport } from './metadata';
import { guessKind, mayMatch } from './recognise';
import { template } from './template';

const NAME = 'exported';

const SETTINGS_SHAPE = object('What the tools of this file need in order to run in Toolcrib.', () => ({
  permissions: PERMISSIONS,
  environment: ENVIRONMENT,
  dependencies: DEPENDENCIES,
}));

function scriptOf(file: string, { definition, paths }: FoundTool, settings: Value | undefined): Script {
  const [exported, ...others] = new Set(paths.map((path) => path.join('.')));
  const script: Script = {
    ...blankScript(file, NAME, definition.node.loc?.start.line),
    export: exported,
    ...(others.length > 0 && { otherExports: others }),
    name: nameAt(file, paths[0]!),
    // Only the loaded tool can tell what its framework made of the definition.
    computed: ['metadata', 'schema'],
  };
  const fields = ['name', 'title', 'description', 'annotations'].map((name) => {
    const value = written(definition, name);
    return [name, value && toJson(value)] as const;
  });
  setNames(script, Object.fromEntries(fields));
  if (!hasExecute(definition)) refuseWithoutExecute(script, definition.node);
  const name = written(definition, 'name');
  if (name ? name.kind === 'computed' : definition.open) script.nameComputed = true;
  readSettings(script, settings);
  return script;
}

function outlineOf({ file, evaluator, exported }: ParsedFile, tool: FoundTool): Outline {
  const { definition } = tool;
  const settings = written(exported, SETTINGS_EXPORT);
  const [execute, declared] = [written(definition, 'execute'), written(settings, 'dependencies')];
  return {
    script: scriptOf(file, tool, settings),
    evaluator,
    foreign: !settings,
    naming: definition,
    schemas: { environment: settings && unlessAbsent(fieldOf(settings, 'environment')) },
    // Open, since its package.json declares packages too.
    dependencies: isContainer(declared) ? { ...declared, open: true } : computed(definition.node),
    metadata: [],
    entry: execute?.kind === 'function' ? execute.node : undefined,
    usesWorkspacePackages: true,
    rules: [],
    addDependencies: () => undefined,
    shapes: () => (settings ? [[settings, SETTINGS_SHAPE]] : []),
    // Its framework's own types say how it is called.
    annotate: () => undefined,
  };
}

export const exported: Format = {
  name: NAME,
  summary: "an exported tool: an agent framework's, or a plain { description, inputSchema, execute }",
  yieldsName: true,
  returnsMcpResults: true,
  mayMatch,
  guessKind,
  read: (parsed) =>
    mayMatch(parsed.file, parsed.text) ? findTools(parsed).map((tool) => outlineOf(parsed, tool)) : [],
  withReport: withExportedReport,
  inquiry,
  templates: [template],
};
