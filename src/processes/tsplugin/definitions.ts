import type ts from 'typescript';
import { asWritten, isContainer, written } from '../../syntax/value';
import type { ScriptService } from './script-service';
import type { Outline } from '../../authoring/rule-context';

/** Where a schema declares the property `name`; the outermost, if several do. */
function declarationIn(outlines: Outline[], name: string): ts.TextSpan | undefined {
  const queue = new Set(outlines.map(({ schemas }) => asWritten(schemas.input)));
  for (const value of queue) {
    const properties = written(value, 'properties');
    const key = isContainer(properties) && properties.fields.get(name)?.key;
    if (key) return { start: key.start!, length: key.end! - key.start! };
    for (const field of isContainer(value) ? value.fields.values() : []) queue.add(field.value);
  }
  return undefined;
}

/** Moves definitions to files that exist. That of a parameter is its property in the schema. */
export function definitionsIn(
  { file, ownDeclarations, reading: { annotated, outlines } }: ScriptService,
  definitions: readonly ts.DefinitionInfo[] | undefined,
): ts.DefinitionInfo[] | undefined {
  return definitions?.flatMap((definition) => {
    if (definition.fileName !== file && definition.fileName !== ownDeclarations) return definition;
    const textSpan =
      definition.fileName === file
        ? annotated.toOriginal(definition.textSpan)
        : declarationIn(outlines, definition.name.replace(/^"(.*)"$/, '$1'));
    return textSpan ? { ...definition, fileName: file, textSpan, contextSpan: undefined } : [];
  });
}
