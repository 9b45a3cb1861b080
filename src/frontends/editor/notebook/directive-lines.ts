import { directivesOf } from '../../../sql/notebook-text';

function pathIn(text: string): string | undefined {
  const { database, imports } = directivesOf([{ kind: 'sql', text }]);
  return database ?? imports[0]?.path;
}

/** A cell's text with other paths on its `database` and `import` lines. All else stays as it was typed. */
export function withPaths(text: string, change: (path: string) => string): string {
  // As far as the comments that open the cell.
  return text.replace(/^(?:[ \t]*(?:--.*)?(?:\r?\n|$))*/, (comments) =>
    comments.replace(/^(.*?:)(.*)$/gm, (line, name: string, value: string) => {
      const old = pathIn(line);
      if (old === undefined) return line;
      const changed = change(old);
      const spelled = (path: string) => name + value.replace(old, () => path);
      return pathIn(spelled(changed)) === changed ? spelled(changed) : spelled(`"${changed}"`);
    }),
  );
}
