import { ReadFinder, type Read } from '../../authoring/reads';
import type { RuleContext } from '../../authoring/rule-context';
import { didYouMean } from '../../authoring/spelling';
import { nearest } from '../../base/nearest';
import { LOG_LEVELS } from '../../model/outcome';
import type { PromptxSyntax } from './read';

/** The members of `this.api`, and those of each that is an object. */
export const API_MEMBERS: Readonly<Record<string, readonly string[] | undefined>> = {
  logger: [...LOG_LEVELS, 'log', 'getLogPath'],
  environment: ['get', 'getAll', 'has', 'set', 'setAll', 'delete', 'clear', 'reload'],
  storage: [
    'getItem',
    'setItem',
    'removeItem',
    'hasItem',
    'clear',
    'key',
    'keys',
    'getAll',
    'getSize',
    'getStoragePath',
    'length',
  ],
  bridge: ['execute', 'isDryRun', 'getMode', 'setMode', 'dryRun', 'dryRunAll', 'getBridgeOperations'],
  moduleImport: ['import'],
  getVersion: undefined,
  importx: undefined,
  execute: undefined,
  callTool: undefined,
  getInfo: undefined,
};

function checkMembers(
  { report, write }: RuleContext,
  owner: string,
  members: readonly string[],
  reads: Read[],
): void {
  const added = new Set(reads.filter(({ isWrite }) => isWrite).map(({ name }) => name));
  for (const { name, key } of reads) {
    if (members.includes(name) || added.has(name) || name in Object.prototype) continue;
    const meant =
      nearest(name, members) ?? members.find((member) => member.startsWith(name) || name.startsWith(member));
    const message = `${owner} has no "${name}".${didYouMean(meant, `It has ${members.join(', ')}.`)}`;
    report({ code: 'unknown-api', at: key, message, fixes: [write.respell(key, meant)] });
  }
}

export function checkApi(context: RuleContext, { methods }: PromptxSyntax): void {
  const { index } = context;
  const finder = new ReadFinder(index);
  const selves = [...methods.values()].flatMap(({ key, value }) => [
    ...index.selvesIn(value.node),
    ...(value.node.type === 'ArrowFunctionExpression' ? index.selvesIn(index.parentOf(key) ?? key) : []),
  ]);
  const apis = selves.flatMap((self) => finder.ofExpression(self)).filter(({ name }) => name === 'api');
  if (apis.some(({ isWrite }) => isWrite)) return;
  const reads = apis.flatMap((api) => finder.within(api));
  checkMembers(context, 'this.api', Object.keys(API_MEMBERS), reads);
  for (const [name, members] of Object.entries(API_MEMBERS)) {
    if (!members) continue;
    const inner = reads.filter((read) => read.name === name).flatMap((read) => finder.within(read));
    checkMembers(context, `this.api.${name}`, members, inner);
  }
}
