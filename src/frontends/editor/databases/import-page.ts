import * as vscode from 'vscode';
import type { ErrorInfo } from '../../../base/errors';
import type { ImportChoices } from '../../../import/choices';
import type { ImportedValue, SkippedRow } from '../../../import/table';
import type { TableSummary } from '../../../import/table-reader';
import { rowsText } from '../notebook/grid/strings';
import { pageHtml, escapeHtml } from '../services/html';

export interface ImportPage {
  title: string;
  choices: ImportChoices;
  result: { table: TableSummary } | { error: ErrorInfo };
  /** The id of the control that has the focus. */
  focus: string;
}

const ENCODINGS = [
  ...['utf-8', 'utf-16le', 'windows-1252', 'windows-1250', 'windows-1251', 'windows-1254', 'macroman'],
  ...['gb18030', 'big5', 'shift_jis', 'euc-kr'],
];

const STYLE = `
body { padding: 8px 20px 20px }
h1 { font-size: 1.4em; font-weight: 600 }
h2 { font-size: 1.05em; margin: 20px 0 6px }
ul { margin: 0; padding-left: 20px }
.choices { display: flex; flex-wrap: wrap; gap: 10px 16px; align-items: end }
.choices label { display: grid; gap: 4px }
.choices input, select { box-sizing: border-box; height: 26px; width: 150px; padding: 2px 6px; font: inherit; border-radius: 2px;
  color: var(--vscode-input-foreground); background: var(--vscode-input-background);
  border: 1px solid var(--vscode-input-border, var(--vscode-dropdown-border)) }
button { height: 26px; padding: 0 14px; font: inherit; border: 0; border-radius: 2px; cursor: pointer;
  color: var(--vscode-button-foreground); background: var(--vscode-button-background) }
button:disabled { opacity: 0.4; cursor: default }
.scroll { overflow-x: auto }
table { border-collapse: collapse }
th, td { padding: 3px 10px; text-align: left; white-space: pre; border: 1px solid var(--vscode-panel-border) }
th div, th label, .null { font-weight: normal; color: var(--vscode-descriptionForeground) }
th input { margin: 0 4px 0 0; vertical-align: middle }
.null { font-style: italic }
.number { text-align: right }
[role=alert] { color: var(--vscode-errorForeground) }`;

// A typed value may be reported only by the click on Import, so both send the whole form.
const SCRIPT = `
const editor = acquireVsCodeApi(), form = document.forms[0];
const send = (event, accept) => editor.postMessage({ accept, focus: event.target.id, fields: [...new FormData(form)] });
form.addEventListener('change', (event) => send(event, false));
form.addEventListener('submit', (event) => event.preventDefault());
document.getElementById('accept').addEventListener('click', (event) => send(event, true));
document.getElementById(form.dataset.focus)?.focus();`;

const shortened = (text: string): string => escapeHtml(text.length > 200 ? `${text.slice(0, 200)}…` : text);

function controls({ encoding, header, decimal, dates }: ImportChoices): string {
  const detect = vscode.l10n.t('Detect');
  const input = (name: string, label: string, value: string | number, suggestions: string[]): string =>
    `<label>${label}<input id="${name}" name="${name}" value="${escapeHtml(value)}" placeholder="${detect}" list="${name}s"></label>
     <datalist id="${name}s">${suggestions.map((text) => `<option value="${text}">`).join('')}</datalist>`;
  const select = (name: string, label: string, value: string, options: Record<string, string>): string =>
    `<label>${label}<select id="${name}" name="${name}">${Object.entries(options)
      .map(([key, text]) => `<option value="${key}"${key === value ? ' selected' : ''}>${text}</option>`)
      .join('')}</select></label>`;
  return [
    input('encoding', vscode.l10n.t('Encoding'), encoding ?? '', ENCODINGS),
    input('header', vscode.l10n.t('Header line, or none'), header ?? '', ['none', '1', '2', '3']),
    select('decimal', vscode.l10n.t('Decimal mark'), decimal ?? '', {
      '': detect,
      '.': vscode.l10n.t('Point (1.5)'),
      ',': vscode.l10n.t('Comma (1,5)'),
    }),
    select('dates', vscode.l10n.t('Dates'), dates ?? '', {
      auto: vscode.l10n.t('Convert to ISO'),
      dmy: vscode.l10n.t('Convert, day first'),
      mdy: vscode.l10n.t('Convert, month first'),
      '': vscode.l10n.t('Keep as typed'),
    }),
  ].join('');
}

function textBox(name: string, index: number, { text = [] }: ImportChoices, label: string): string {
  const checked = text.includes(name) ? ' checked' : '';
  return `<label><input type="checkbox" id="text${index}" name="text" value="${escapeHtml(name)}"${checked}>${label}</label>`;
}

function cell(value: ImportedValue): string {
  if (value === null) return '<td class="null">NULL</td>';
  return typeof value === 'string' ? `<td>${shortened(value)}</td>` : `<td class="number">${value}</td>`;
}

function skippedRows(skipped: SkippedRow[]): string {
  if (skipped.length === 0) return `<p>${vscode.l10n.t('No row is skipped.')}</p>`;
  const reasons: Record<SkippedRow['reason'], string> = {
    title: vscode.l10n.t('Above the header'),
    blank: vscode.l10n.t('Blank'),
    units: vscode.l10n.t('Units'),
    rule: vscode.l10n.t('A line of dashes'),
    header: vscode.l10n.t('A repeat of the header'),
    totals: vscode.l10n.t('Totals'),
  };
  const rows = skipped.map(({ line, lastLine, reason, text }) => {
    const lines = vscode.l10n.t('Line {0}', lastLine ? `${line}–${lastLine}` : line);
    return `<tr><td>${lines}</td><td>${reasons[reason]}</td><td>${shortened(text)}</td></tr>`;
  });
  return `<div class="scroll"><table id="skipped">${rows.join('')}</table></div>`;
}

function preview(
  { columns, rowCount, firstRows, skipped, detected }: TableSummary,
  choices: ImportChoices,
): string {
  const asText = vscode.l10n.t('Keep as text');
  const head = columns.map(
    ({ name, type }, index) =>
      `<th>${shortened(name)}<div>${type}</div>${textBox(name, index, choices, asText)}</th>`,
  );
  const body = firstRows.map((row) => `<tr>${row.map(cell).join('')}</tr>`);
  const count = rowsText(rowCount);
  return `<h2>${rowCount > firstRows.length ? vscode.l10n.t('The first {0} of {1}', firstRows.length, count) : count}</h2>
    <div class="scroll"><table id="rows"><thead><tr>${head.join('')}</tr></thead><tbody>${body.join('')}</tbody></table></div>
    <h2>${vscode.l10n.t('Detected')}</h2><ul>${detected.map((note) => `<li>${escapeHtml(note)}</li>`).join('')}</ul>
    <h2>${vscode.l10n.t('Skipped rows')}</h2>${skippedRows(skipped)}`;
}

/** Still shows the "Keep as text" boxes, since one of them may have caused the error. */
function failure({ message, hint = '' }: ErrorInfo, choices: ImportChoices): string {
  const boxes = (choices.text ?? []).map((name, index) => textBox(name, index, choices, escapeHtml(name)));
  const kept = boxes.length > 0 ? `<h2>${vscode.l10n.t('Keep as text')}</h2>${boxes.join(' ')}` : '';
  return `<p role="alert">${escapeHtml(message)}</p><p>${escapeHtml(hint)}</p>${kept}`;
}

export function importPage({ title, choices, result, focus }: ImportPage): string {
  const isReady = 'table' in result;
  return pageHtml((nonce) => ({
    allowed: `style-src 'nonce-${nonce}'`,
    head: `<style nonce="${nonce}">${STYLE}</style>`,
    body: `<h1>${escapeHtml(title)}</h1><form data-focus="${escapeHtml(focus)}">
    <div class="choices">${controls(choices)}
    <button type="button" id="accept"${isReady ? '' : ' disabled'}>${vscode.l10n.t('Import')}</button></div>
    ${isReady ? preview(result.table, choices) : failure(result.error, choices)}
    </form><script nonce="${nonce}">${SCRIPT}</script>`,
  }));
}
