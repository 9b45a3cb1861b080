import type * as t from '@babel/types';
import type { EidosOutline } from '../formats/eidos/read';
import type { PromptxOutline } from '../formats/promptx/read';
import type { Outline } from '../formats/read';
import type { Script } from '../model/script';
import { dottedName } from '../syntax/nodes';
import { isContainer, type Value } from '../syntax/value';
import { entryOf, written } from '../language/assist/parts';

/** Text to add at an offset. */
export interface Insertion {
  at: number;
  text: string;
}

/** The key of a script's own input in `Toolcrib.Inputs`, which holds while its name is being typed. */
export const OWN_INPUT = '.';
const PARAMS = `Toolcrib.Inputs['${OWN_INPUT}']`;
const MEMBERS = [
  ['api', 'Toolcrib.Api', 'Logs, variables, storage, bridges, programs and other tools.'],
  ['__toolDir', 'string', "This tool's own writable folder."],
  ['__toolName', 'string', "This tool's name."],
] as const;
const VAGUE_TYPE = /^\s*(?:object|any|\*)\s*$/i;

class Annotator {
  readonly insertions: Insertion[] = [];

  constructor(
    private readonly text: string,
    private readonly isTypeScript: boolean,
  ) {}

  /** Gives each parameter the type at its position, unless its author gave it one. */
  parameters(owner: t.Function, types: string[]): void {
    const parameters = owner.params.filter((parameter) => dottedName(parameter) !== 'this');
    for (const [position, parameter] of parameters.slice(0, types.length).entries()) {
      const target = parameter.type === 'AssignmentPattern' ? parameter.left : parameter;
      if (target.type === 'RestElement' || this.isTyped(owner, target, position)) continue;
      const needsParentheses = !this.text.slice(owner.start!, parameters[0]!.start!).includes('(');
      if (needsParentheses) this.add(parameter.start!, '(');
      if (this.isTypeScript) this.add(target.end!, `: ${types[position]}`);
      else this.add(target.start!, `/** @type {${types[position]}} */ `);
      if (needsParentheses) this.add(parameter.end!, ')');
      // The `{}` in `params = {}` lacks the required properties, but is never used.
      if (parameter.type === 'AssignmentPattern') {
        this.add(parameter.right.start!, this.isTypeScript ? '(' : '/** @type {any} */ (');
        this.add(parameter.right.end!, this.isTypeScript ? ') as any' : ')');
      }
    }
  }

  /** Adds what the sandbox puts on `this`. */
  members(tool: Value): void {
    const { node } = tool;
    const isClass = node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
    if (!isClass && node.type !== 'ObjectExpression') return;
    for (const [name, type, doc] of MEMBERS.filter(([member]) => !written(tool, member))) {
      const inTypeScript = isClass ? `declare ${name}: ${type};` : `${name}: 0 as any as ${type},`;
      const inJavaScript = isClass ? `${name} = /** @type {any} */ (0);` : `${name}: /** @type {any} */ (0),`;
      this.add(
        (isClass ? node.body : node).start! + 1,
        this.isTypeScript
          ? `\n/** ${doc} */\n${inTypeScript}`
          : `\n/** ${doc}\n@type {${type}} */\n${inJavaScript}`,
      );
    }
  }

  private isTyped(owner: t.Function, target: t.Node, position: number): boolean {
    if (this.isTypeScript) return 'typeAnnotation' in target && !!target.typeAnnotation;
    if (/@type\b/.test(this.commentBefore(target, /^\s*$/))) return true;
    const comment = this.commentBefore(owner, /^[\w\s$.:=]*$/);
    const tags = [...comment.matchAll(/@param\s*\{(.*)\}\s*\[?([\w$.]+)/g)];
    const type = tags.filter(([, , name]) => !name!.includes('.'))[position]?.[1];
    return /@type\b/.test(comment) || (type !== undefined && !VAGUE_TYPE.test(type));
  }

  private commentBefore(node: t.Node, between: RegExp): string {
    const end = this.text.lastIndexOf('*/', node.start!);
    if (end < 0 || !between.test(this.text.slice(end + 2, node.start!))) return '';
    return this.text.slice(this.text.lastIndexOf('/*', end), end);
  }

  private add(at: number, text: string): void {
    this.insertions.push({ at, text });
  }
}

function annotatePromptx(annotator: Annotator, { tool, evaluator }: PromptxOutline): void {
  const done = new Set<t.Node>();
  const annotate = (method: Value | undefined, ...types: string[]) => {
    if (method?.kind !== 'function' || done.has(method.node)) return;
    done.add(method.node);
    annotator.parameters(method.node, types);
  };
  annotator.members(tool);
  annotate(written(tool, 'execute'), PARAMS, 'Toolcrib.Context');
  annotate(written(tool, 'validate'), PARAMS);
  const getBridges = written(tool, 'getBridges');
  const bridges = getBridges?.kind === 'function' ? evaluator.resultOf(getBridges, tool) : undefined;
  for (const { value } of isContainer(bridges) ? bridges.fields.values() : []) {
    for (const mode of ['real', 'mock']) annotate(written(value, mode), 'any', 'Toolcrib.Api');
  }
}

function annotateEidos(annotator: Annotator, outline: EidosOutline, { kind, entry }: Script): void {
  const node = entryOf(outline)?.entry.node;
  if (!node || kind === 'udf') return;
  if (kind === 'action') return annotator.parameters(node, ['Toolcrib.Row', 'Toolcrib.ActionContext']);
  const byName = entry?.bindByName && entry.parameters.map(({ name }) => `${PARAMS}['${name}']`);
  annotator.parameters(node, byName || [PARAMS, 'Toolcrib.Context']);
}

/** The annotations that tell TypeScript how the sandbox calls this script, in the order of the text. */
export function annotationsFor(script: Script, text: string, outline: Outline): Insertion[] {
  const annotator = new Annotator(text, /\.[cm]?tsx?$/.test(script.file));
  if (outline.format === 'promptx') annotatePromptx(annotator, outline);
  else annotateEidos(annotator, outline, script);
  return annotator.insertions.sort((a, b) => a.at - b.at);
}
