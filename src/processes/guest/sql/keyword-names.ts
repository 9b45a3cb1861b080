import { statementsOf } from '../../../model/sql-lexer';

/** Quotes `keyword` where it is called as a function: `add(1, 2)` is a syntax error, and `"add"(1, 2)` is not. */
export function quoteCalls(sql: string, keyword: string): string {
  const key = keyword.toLowerCase();
  let [quoted, copied] = ['', 0];
  for (const { tokens } of statementsOf(sql)) {
    tokens.forEach(({ key: word, start, end }, at) => {
      if (word !== key || tokens[at + 1]?.key !== '(') return;
      quoted += `${sql.slice(copied, start)}"${sql.slice(start, end)}"`;
      copied = end;
    });
  }
  return quoted + sql.slice(copied);
}

/** A column is named after its expression, which must read as the user wrote it. */
export function unquoteCalls(name: string, keywords: string[]): string {
  return keywords.reduce(
    (text, keyword) => text.replace(new RegExp(`"(${keyword})"(?=\\s*\\()`, 'gi'), '$1'),
    name,
  );
}
