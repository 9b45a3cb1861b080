import fs from 'node:fs';
import path from 'node:path';
import { parse } from '@babel/parser';
import { traverseFast } from '@babel/types';

/** The texts that the sources in `folder` pass to `l10n.t`. Anything but a plain literal is refused. */
export function translatableTexts(folder) {
  const texts = new Set();
  for (const name of fs.readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'))) {
    const source = fs.readFileSync(path.join(folder, name), 'utf8');
    traverseFast(parse(source, { sourceType: 'module', plugins: ['typescript'] }), (node) => {
      if (
        node.type !== 'CallExpression' ||
        !/\bl10n\s*\.t$/.test(source.slice(node.callee.start, node.callee.end))
      )
        return;
      const [text] = node.arguments;
      if (text.type !== 'StringLiteral')
        throw new Error(`${name}:${node.loc.start.line}: l10n.t needs a plain literal.`);
      texts.add(text.value);
    });
  }
  return [...texts];
}
