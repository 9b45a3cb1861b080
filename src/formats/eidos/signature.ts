import type * as t from '@babel/types';
import type { EntryFunction, FunctionParameter } from '../../model/script';
import { withoutDefault, dottedName, parametersOf } from '../../syntax/nodes';

const BARE_TYPES = new Set([
  ...['TSStringKeyword', 'TSNumberKeyword', 'TSBooleanKeyword', 'TSBigIntKeyword'],
  ...['TSNullKeyword', 'TSUndefinedKeyword', 'TSLiteralType', 'TSTemplateLiteralType'],
  ...['TSArrayType', 'TSTupleType'],
]);

function targetOf(parameter: t.Node): t.Node {
  return parameter.type === 'RestElement' ? parameter.argument : withoutDefault(parameter);
}

function annotationOf(parameter: t.Node): t.TSType | undefined {
  const annotated = withoutDefault(parameter);
  const annotation = 'typeAnnotation' in annotated ? annotated.typeAnnotation : undefined;
  return annotation?.type === 'TSTypeAnnotation' ? annotation.typeAnnotation : undefined;
}

/** Whether a type is a primitive or an array, and so cannot be meant for the whole input object. */
function isBare(type: t.TSType, aliases: t.TSTypeAliasDeclaration[]): boolean {
  if (type.type === 'TSUnionType') return type.types.every((member) => isBare(member, aliases));
  if (type.type === 'TSParenthesizedType') return isBare(type.typeAnnotation, aliases);
  if (type.type === 'TSTypeOperator') return type.operator === 'readonly';
  if (type.type !== 'TSTypeReference') return BARE_TYPES.has(type.type);
  const name = dottedName(type.typeName);
  const alias = aliases.find(({ id }) => id.name === name);
  if (!alias) return name === 'Array' || name === 'ReadonlyArray';
  return isBare(
    alias.typeAnnotation,
    aliases.filter((other) => other !== alias),
  );
}

function describeParameter(parameter: t.Node, position: number, text: string): FunctionParameter {
  const [target, annotation] = [targetOf(parameter), annotationOf(parameter)];
  const rest = parameter.type === 'RestElement';
  return {
    name: target.type === 'Identifier' ? target.name : `argument${position + 1}`,
    optional: rest || parameter.type === 'AssignmentPattern' || ('optional' in target && !!target.optional),
    rest,
    ...(annotation && { type: text.slice(annotation.start!, annotation.end!) }),
  };
}

export function aliasesIn(program: t.Program): t.TSTypeAliasDeclaration[] {
  return program.body
    .map((statement) => (statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement))
    .filter((node) => node?.type === 'TSTypeAliasDeclaration');
}

export interface NamedFunction {
  name: string;
  /** Where its name is written. */
  id: t.Node;
  /** Undefined where it is imported or made by a call. */
  node?: t.Function;
  exported: boolean;
}

export function describeFunction(
  { name, node, exported }: NamedFunction,
  text: string,
  aliases: t.TSTypeAliasDeclaration[],
): EntryFunction {
  // Of a function that cannot be seen, any number of arguments may be right.
  if (!node) return { name, parameters: [{ name: 'values', optional: true, rest: true }], bindByName: false };
  const parameters = parametersOf(node);
  const arePlain = parameters.every(
    (part) => part.type !== 'RestElement' && targetOf(part).type === 'Identifier',
  );
  const annotation = parameters[0] && annotationOf(parameters[0]);
  const bindable =
    parameters.length > 0 && arePlain && (annotation ? isBare(annotation, aliases) : !exported);
  return {
    name,
    parameters: parameters.map((parameter, position) => describeParameter(parameter, position, text)),
    bindByName: false,
    ...(bindable && { bindable }),
  };
}
