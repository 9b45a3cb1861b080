import type * as t from '@babel/types';
import type { RuleContext } from '../authoring/rule-context';
import { isTypeScript } from '../base/source-files';
import { LOADER_NAMES } from '../base/specifiers';
import { isCall, type CallNode } from '../syntax/nodes';
import { stringIn } from '../syntax/value';

const LOADERS = [...LOADER_NAMES, 'require'];

export interface Load {
  /** Undefined where it is computed. */
  specifier?: string;
  at: t.Node;
  /** The call, where it is one of `require`. */
  required?: CallNode;
  /** TypeScript removes it before the script runs. */
  isTypeOnly?: boolean;
}

function staticLoads({ index, script }: RuleContext): Load[] {
  const isUsed = ({ local }: { local: t.Identifier }) => index.usesOf(local.name).length > 0;
  return index.program.body.flatMap((statement): Load[] => {
    const reference = statement.type === 'TSImportEqualsDeclaration' ? statement.moduleReference : undefined;
    const external = reference?.type === 'TSExternalModuleReference' ? reference.expression : undefined;
    const source = 'source' in statement ? statement.source : external;
    if (!source) return [];
    const isTypeOnly =
      statement.type === 'ImportDeclaration'
        ? statement.importKind === 'type' ||
          (isTypeScript(script.file) && statement.specifiers.length > 0 && !statement.specifiers.some(isUsed))
        : 'exportKind' in statement && statement.exportKind === 'type';
    return [{ specifier: source.value, at: source, isTypeOnly }];
  });
}

/** Every place where the script loads a module. */
export function loadsOf(context: RuleContext): Load[] {
  const { index, outline } = context;
  const isLoader = (id: t.Identifier) => {
    const declaration = index.bindingOf(id)?.declaration;
    if (!declaration) return true;
    // As in `const { importx } = this.api` and `const require = createRequire(…)`.
    const isAlias =
      declaration.type === 'VariableDeclarator' && !/Function/.test(declaration.init?.type ?? '');
    return isAlias && (id.name === 'importx' || id.name === 'require');
  };
  const loaders = [
    ...LOADERS.flatMap((name) => index.usesOf(name).filter(isLoader)),
    ...index.membersNamed('importx'),
    ...index.dynamicImports.map(({ callee }) => callee),
  ];
  const calls = loaders.flatMap((loader): Load[] => {
    const call = index.parentOf(loader);
    if (call?.type === 'UnaryExpression' || call?.type === 'MemberExpression') return [];
    // A loader that is handed on may load anything.
    if (!isCall(call) || call.callee !== loader || !call.arguments[0]) return [{ at: loader }];
    const [at] = call.arguments;
    const required = loader.type === 'Identifier' && loader.name === 'require' ? call : undefined;
    return [{ specifier: stringIn(outline.evaluator.evaluate(at)), at, required }];
  });
  return [...staticLoads(context), ...calls];
}
