import type { Outline } from '../../authoring/rule-context';
import { kindOf, type SectionField } from '../../kinds';
import { fieldOf, stringIn, unlessAbsent, written } from '../../syntax/value';
import type { Format } from '../format';
import { metaShape, parameterTypesOf, referenceTo } from './assist';
import { inquiry } from './inquiry';
import { TYPE_CHOICES, withEidosReport } from './metadata';
import { GENERAL_FIELDS, scriptOf, storedFieldsOf, syntaxOf, type EidosSyntax } from './read';
import { guessKind, mayMatch } from './recognise';
import { checkMeta } from './rules';
import { templates } from './templates';
import { checkUdf } from './udf-rules';

const UNSUPPORTED = 'This type is legal in Eidos, but Toolcrib does not run it.';

function outlineOf(file: string, text: string, syntax: EidosSyntax): Outline {
  const { evaluator, meta, section, entry } = syntax;
  const script = scriptOf(file, text, syntax);
  const naming = section ?? meta;
  const schemaFor = (wanted: SectionField['property']) => {
    const [name] =
      Object.entries(kindOf(script).fields).find(([, { property }]) => property === wanted) ?? [];
    return section && name ? unlessAbsent(fieldOf(section, name)) : undefined;
  };
  const general = GENERAL_FIELDS.map((name) => fieldOf(meta, name));
  return {
    script,
    evaluator,
    unsupported: syntax.unsupported
      ? { code: 'unsupported-kind', at: fieldOf(meta, 'type').node, message: UNSUPPORTED }
      : undefined,
    naming,
    schemas: {
      input: schemaFor('inputSchema'),
      output: schemaFor('outputSchema'),
      environment: unlessAbsent(fieldOf(meta, 'environment')),
    },
    dependencies: fieldOf(meta, 'dependencies'),
    metadata: [[...general, ...storedFieldsOf(script).map((name) => fieldOf(naming, name))]],
    // Where other code may change funcName, the rules cannot tell which function runs.
    entry: stringIn(fieldOf(meta, 'funcName')) ? entry?.node : undefined,
    entryReference: entry && referenceTo(entry, written(meta, 'funcName')!),
    // Eidos itself has no way to declare one.
    usesWorkspacePackages: true,
    rules: [(context) => checkMeta(context, syntax), (context) => checkUdf(context, syntax)],
    addDependencies: ({ write }, packages) => write.addField(meta.node, 'dependencies', packages),
    shapes: () => (syntax.unsupported ? [] : [[meta, metaShape(syntax)]]),
    annotate: (annotator) => entry?.node && annotator.parameters(entry.node, parameterTypesOf(script)),
  };
}

export const eidos: Format = {
  name: 'eidos',
  summary: `a file that exports a \`meta\` with a funcName, of type ${TYPE_CHOICES.replaceAll('"', '')}`,
  mayMatch,
  guessKind,
  read({ file, text, evaluator, exported }) {
    const syntax = syntaxOf(evaluator, exported);
    return syntax ? [outlineOf(file, text, syntax)] : [];
  },
  withReport: withEidosReport,
  inquiry,
  templates,
};
