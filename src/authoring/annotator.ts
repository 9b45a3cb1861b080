import type * as t from '@babel/types';
import type { Script } from '../model/script';
import { withoutDefault, parametersOf } from '../syntax/nodes';
import { written, type Value } from '../syntax/value';

/** Text to add at an offset. */
export interface Insertion {
  at: number;
  text: string;
}

/** The key of a script's own input in `Toolcrib.Inputs`, which holds while its name is being typed. */
export function inputKeyOf(script: Script): string {
  return `.${script.export ?? ''}`;
}

export function inputTypeOf(script: Script): string {
  return `Toolcrib.Inputs[${JSON.stringify(inputKeyOf(script))}]`;
}

const VAGUE_TYPE = /^\s*(?:object|any|\*)\s*$/i;

/** Collects the annotations that tell TypeScript how the sandbox calls a script. */
export class Annotator {
  readonly insertions: Insertion[] = [];

  constructor(
    private readonly text: string,
    private readonly isTypeScript: boolean,
  ) {}

  /** Gives each parameter the type at its position, unless its author gave it one. */
  parameters(owner: t.Function, types: readonly string[]): void {
    const parameters = parametersOf(owner);
    for (const [position, parameter] of parameters.slice(0, types.length).entries()) {
      const target = withoutDefault(parameter);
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
  members(tool: Value, members: [name: string, type: string, doc: string][]): void {
    const { node } = tool;
    const isClass = node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
    if (!isClass && node.type !== 'ObjectExpression') return;
    for (const [name, type, doc] of members.filter(([member]) => !written(tool, member))) {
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
