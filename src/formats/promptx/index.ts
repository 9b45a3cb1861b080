import type { Outline } from '../../authoring/rule-context';
import { DEFAULT_KIND } from '../../kinds';
import { fieldOf, isUndefined, unlessAbsent, type Value } from '../../syntax/value';
import type { Format } from '../format';
import { checkApi } from './api-rule';
import { annotateTool, shapesOf } from './assist';
import { isSchemaEnvelope, METADATA_FIELDS, withPromptxReport } from './metadata';
import { scriptOf, syntaxOf, type PromptxSyntax } from './read';
import { isDecoratedTool, isForeignTool, isInToolFolder, mayMatch } from './recognise';
import { addMethod, checkTool } from './rules';
import { template } from './template';

function schemasIn(schema: Value): Outline['schemas'] {
  if (schema.kind !== 'object') return { input: unlessAbsent(schema) };
  const isEnvelope = isSchemaEnvelope((key) => schema.fields.has(key));
  return {
    input: unlessAbsent(isEnvelope ? fieldOf(schema, 'parameters') : schema),
    environment: unlessAbsent(fieldOf(schema, 'environment')),
  };
}

function outlineOf(file: string, syntax: PromptxSyntax): Outline {
  const { evaluator, tool, methods, parts, bareFunction } = syntax;
  const script = scriptOf(file, syntax);
  const [execute, validate] = [fieldOf(tool, 'execute'), fieldOf(tool, 'validate')];
  const fields = parts.metadata.kind === 'primitive' ? [] : METADATA_FIELDS;
  const metadata = fields.map((name) => fieldOf(parts.metadata, name));
  return {
    script,
    evaluator,
    uncertain: !methods.has('getMetadata'),
    naming: parts.metadata,
    schemas: schemasIn(parts.schema),
    dependencies: parts.dependencies,
    metadata: bareFunction ? [] : [metadata, [parts.schema], [parts.dependencies]],
    entry: execute.kind === 'function' ? execute.node : undefined,
    inputReaders: validate.kind === 'function' ? [validate.node] : [],
    self: tool,
    rules: [(context) => checkTool(context, syntax), (context) => checkApi(context, syntax)],
    addDependencies: (context, packages) =>
      isUndefined(fieldOf(tool, 'getDependencies'))
        ? addMethod(context, syntax, 'getDependencies', packages)
        : undefined,
    shapes: () => shapesOf(file, syntax),
    annotate: (annotator) => annotateTool(annotator, script, syntax),
  };
}

export const promptx: Format = {
  name: 'promptx',
  summary: 'a *.tool.js file with getMetadata() and execute()',
  home: ['.promptx', 'resource'],
  mayMatch,
  guessKind: (file, text) =>
    mayMatch(file, text) && !isDecoratedTool(file, text) ? DEFAULT_KIND : undefined,
  read({ file, text, evaluator, exported }) {
    if (!mayMatch(file, text)) return [];
    const syntax = syntaxOf(evaluator, exported);
    return !isInToolFolder(file) && isForeignTool(file, syntax) ? [] : [outlineOf(file, syntax)];
  },
  withReport: withPromptxReport,
  templates: [template],
};
