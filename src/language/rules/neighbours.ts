import path from 'node:path';
import { nameValueIn } from '../../authoring/field-rules';
import type { RuleContext } from '../../authoring/rule-context';
import { manualOf } from '../../catalog/manual';
import { shownPath } from '../../catalog/names';
import { stemOf } from '../../model/script';
import { fieldOf } from '../../syntax/value';
import { manualText } from '../manual-text';

const MAX_NAMESAKES = 5;

export function checkManual({ outline, script, report, write }: RuleContext): void {
  if (!script.manual || manualOf(script)) return;
  const name = `${/[\\/:*?"<>|\p{Cc}]/u.test(script.manual) ? stemOf(script.file) : script.manual}.manual.md`;
  const text = manualText(script).replace(/\r?\n/g, write.style.lineEnd);
  const creates = { file: path.join(path.dirname(script.file), name), text };
  const fixes = [{ title: `Create ${name}`, edits: [], creates }];
  const at = fieldOf(outline.naming, 'manual').node;
  report({ code: 'manual-not-found', at, message: `There is no ${name} beside this file.`, fixes });
}

export function checkName({ outline, script, workspace, report }: RuleContext): void {
  const namesakes = workspace.namesakesOf(script);
  if (namesakes.length === 0) return;
  const related = namesakes.slice(0, MAX_NAMESAKES).map(({ file, line }) => ({
    file: shownPath(file, workspace.root),
    line,
    column: 1,
    message: `This script is also named "${script.name}".`,
  }));
  const more = namesakes.length > related.length ? ` and ${namesakes.length - related.length} more` : '';
  const files = related.map(({ file }) => file).join(', ') + more;
  const message = `"${script.name}" is also the name of ${files}, so a call by name is refused. Rename one.`;
  report({ code: 'duplicate-name', at: nameValueIn(outline.naming, script.name).node, message, related });
}
