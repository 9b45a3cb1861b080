import type * as t from '@babel/types';
import type { Edit, Fix } from '../../authoring/findings';
import type { RuleContext } from '../../authoring/rule-context';
import { didYouMean, misspelt } from '../../authoring/spelling';
import { fix } from '../../authoring/writer';
import { manifestIn } from '../../base/installed-packages';
import { isFileSpecifier, packageNameOf, SERVER_ONLY } from '../../base/specifiers';
import { DEPENDENCY_FORMS, isBuiltinDependency, splitDependency } from '../../formats/declarations';
import { dependencyProblem } from '../../model/dependencies';
import { Resolver } from '../../project/resolver';
import { entriesOf, isAbsent, isContainer, stringIn, type Container, type Value } from '../../syntax/value';
import { loadsOf, type Load } from '../loads';
import { meantRange } from '../version-range';
import { checkRequires } from './require-esm';

interface Declared {
  /** Undefined where it is computed, or is no name. */
  name?: string;
  key: t.Node;
  isValid: boolean;
}

/** `range` ends `text`, which in an array also has the name. */
function rangeFix({ write }: RuleContext, node: t.Node, text: string, range: string): Fix | undefined {
  const meant = meantRange(range);
  if (!meant || node.type !== 'StringLiteral') return undefined;
  return write.respell(node, text.slice(0, text.lastIndexOf(range)) + meant);
}

function readDeclared(context: RuleContext, list: Container): Declared[] {
  const { report } = context;
  return entriesOf(list).map(({ name: field, key, value }) => {
    const text = stringIn(value);
    const [name, range] =
      list.kind === 'object' ? [field, text] : text === undefined ? [] : splitDependency(text.trim());
    if (name !== undefined && isBuiltinDependency(name)) return { name, key, isValid: true };
    const nameProblem = name === undefined ? undefined : dependencyProblem(name, '*');
    const valueProblem =
      range === undefined
        ? value.kind !== 'computed' &&
          `A dependency needs a name and a version range, as text. ${DEPENDENCY_FORMS}`
        : dependencyProblem(name!, range);
    const message = nameProblem ?? valueProblem;
    if (message) {
      const fixes = !nameProblem && text && range ? [rangeFix(context, value.node, text, range)] : [];
      report({ code: 'invalid-dependency', at: nameProblem ? key : value.node, message, fixes });
    }
    return { name, key, isValid: !message };
  });
}

/** The packages that strings name besides the declaration: a driver that another package loads, or a program. */
function mentionsIn({ text }: RuleContext, list: Container): Set<string> {
  const rest = text.slice(0, list.node.start!) + text.slice(list.node.end!);
  return new Set(rest.match(/(?<=['"`]|npx )(?:@[\w.~-]+\/)?[\w.~-]+(?=['"`/ ])/g));
}

function checkUse(context: RuleContext, list: Container, declared: Declared[], loads: Load[]): void {
  const { report, write, index } = context;
  const mayLoadMore = loads.some(
    ({ specifier }) =>
      specifier === undefined || (isFileSpecifier(specifier) && !specifier.endsWith('.json')),
  );
  let mentioned: Set<string> | undefined;
  const loaded = new Set(loads.map(({ specifier = '' }) => packageNameOf(specifier)));
  for (const { name, key, isValid } of declared) {
    if (name === undefined || !isValid) continue;
    const removal = () => {
      const item = list.kind === 'object' ? index.parentOf(key) : key;
      return [fix(`Remove "${name}"`, item && write.removeItem(item))];
    };
    if (isBuiltinDependency(name)) {
      const message = `"${name}" is built into Node, so it is never installed.`;
      report({ code: 'builtin-dependency', at: key, message, fixes: removal() });
    } else if (
      !mayLoadMore &&
      !loaded.has(name) &&
      !name.startsWith('@types/') &&
      !(mentioned ??= mentionsIn(context, list)).has(name)
    ) {
      const message = `"${name}" is declared, but the script never loads it.`;
      report({ code: 'unused-dependency', at: key, message, fixes: removal() });
    }
  }
}

function declaring(context: RuleContext, list: Value, name: string, range: string): Edit[] | undefined {
  const { write, outline } = context;
  if (list.kind === 'object') return write.addField(list.node, name, range);
  if (list.kind === 'array') return write.addItem(list.node, write.literal(`${name}@${range}`));
  return outline.addDependencies(context, { [name]: range });
}

function checkUndeclared(context: RuleContext, list: Value, names: string[], loads: Load[]): void {
  const { script, report, write } = context;
  const declared = new Set(names);
  const resolver = new Resolver();
  for (const { specifier, at, isTypeOnly } of loads) {
    if (specifier === undefined || isTypeOnly || isBuiltinDependency(specifier)) continue;
    const name = packageNameOf(specifier);
    // What is no package name is a file, a URL or a bundler's alias.
    if (declared.has(name) || name === '~' || dependencyProblem(name, '*')) continue;
    const found = resolver.resolve(script.file, specifier);
    // Declaring the user's own file or folder would fetch a stranger's package.
    if (found.kind !== 'package' || found.fault || specifier === SERVER_ONLY) continue;
    const supplier = found.installed ? 'node_modules' : found.range !== undefined && 'package.json';
    if (supplier && context.outline.usesWorkspacePackages) continue;
    const version = found.installed && manifestIn(found.installed.real)?.version;
    const range =
      typeof version === 'string' && !dependencyProblem(name, `^${version}`)
        ? `^${version}`
        : (found.range ?? 'latest');
    const meant = supplier ? undefined : misspelt(name, names);
    const effect = supplier ? `it works only with this workspace's ${supplier}` : 'it will not be installed';
    const respelt = at.type === 'StringLiteral' && meant ? meant + specifier.slice(name.length) : undefined;
    const fixes = [
      write.respell(at, respelt),
      fix(`Declare "${name}"`, declaring(context, list, name, range)),
    ];
    const message = `"${name}" is not among the script's dependencies, so ${effect}.${didYouMean(meant)}`;
    report({ code: 'undeclared-dependency', at, message, fixes });
  }
}

export function checkDependencies(context: RuleContext): void {
  const { outline, report } = context;
  const list = outline.dependencies;
  const loads = loadsOf(context);
  checkRequires(context, loads);
  if (isAbsent(list)) return checkUndeclared(context, list, [], loads);
  if (list.kind === 'computed') return;
  const message = `Dependencies must be an object or an array. ${DEPENDENCY_FORMS}`;
  if (!isContainer(list)) return report({ code: 'invalid-dependency', at: list.node, message });
  const declared = readDeclared(context, list);
  checkUse(context, list, declared, loads);
  const names = declared.flatMap(({ name }) => name ?? []);
  if (!list.open && names.length === declared.length) checkUndeclared(context, list, names, loads);
}
