import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from '../controls';
import { assistant, t } from '../host';
import type { Finding, Suggestion } from './language';
import { hasOpenString } from './quotes';

interface Props {
  schemaText: string;
  text: string;
  findings: Finding[];
  /** The text is not JSON. */
  isBroken: boolean;
  onChange(text: string): void;
}

const [MIN_ROWS, MAX_ROWS] = [6, 24];
const INDENT = '  ';

const indentAt = (text: string, offset: number) =>
  /^ */.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))![0];

export function JsonEditor({ schemaText, text, findings, isBroken, onChange }: Props): VNode {
  const area = useRef<HTMLTextAreaElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const [suggestions, setSuggestions] = useState<Suggestion[]>([]);
  const [active, setActive] = useState(0);

  // The list hangs from the start of what it would replace. The font is monospaced, and lines do not wrap.
  useLayoutEffect(() => {
    if (!list.current || !area.current) return;
    const lines = text.slice(0, suggestions[0]!.start).split('\n');
    const { scrollTop, scrollLeft } = area.current;
    list.current.style.top = `calc(${lines.length}lh + 6px - ${scrollTop}px)`;
    list.current.style.left = `clamp(0px, ${lines.at(-1)!.length}ch - ${scrollLeft}px, 40%)`;
    list.current.children[active]?.scrollIntoView({ block: 'nearest' });
  }, [suggestions, active]);

  async function suggest(): Promise<void> {
    const element = area.current!;
    const question = { schemaText, text: element.value, offset: element.selectionStart };
    const found = await assistant.ask('complete', question);
    const isCurrent = element.value === question.text && element.selectionStart === question.offset;
    if (!isCurrent || document.activeElement !== element) return;
    setSuggestions(found);
    setActive(0);
  }

  function replace(start: number, end: number, inserted: string, caret = inserted.length): void {
    area.current!.setSelectionRange(start, end);
    // Unlike setting the value, this can be undone.
    document.execCommand('insertText', false, inserted);
    area.current!.setSelectionRange(start + caret, start + caret);
  }

  function accept({ start, end, text: snippet, caret }: Suggestion): void {
    const indented = (part: string) =>
      part.replaceAll('\t', INDENT).replaceAll('\n', `\n${indentAt(text, start)}`);
    replace(start, end, indented(snippet), indented(snippet.slice(0, caret)).length);
    setSuggestions([]);
    if (snippet.slice(0, caret).endsWith(': ')) void suggest();
  }

  function actionFor({
    key,
    ctrlKey,
    metaKey,
    shiftKey,
    isComposing,
  }: KeyboardEvent): (() => unknown) | undefined {
    if (ctrlKey && key === ' ') return suggest;
    if (ctrlKey || metaKey || shiftKey || isComposing) return undefined;
    const count = suggestions.length;
    if (count > 0) {
      if (key === 'ArrowDown' || key === 'ArrowUp')
        return () => setActive((active + (key === 'ArrowUp' ? count - 1 : 1)) % count);
      if (key === 'Enter' || key === 'Tab') return () => accept(suggestions[active]!);
      if (key === 'Escape') return () => setSuggestions([]);
    }
    if (key !== 'Enter') return undefined;
    const { selectionStart: start, selectionEnd: end, value } = area.current!;
    return () =>
      replace(start, end, `\n${indentAt(value, start)}${/[{[]/.test(value[start - 1] ?? '') ? INDENT : ''}`);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const action = actionFor(event);
    if (!action) return void (/^(Arrow|Home|End|Page)/.test(event.key) && setSuggestions([]));
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  function goTo({ start, end }: Finding): void {
    area.current!.focus();
    area.current!.setSelectionRange(start, end);
  }

  const isOpen = suggestions.length > 0;
  return (
    <div class="field">
      <div class="json code">
        <textarea
          ref={area}
          value={text}
          rows={Math.min(MAX_ROWS, Math.max(MIN_ROWS, text.split('\n', MAX_ROWS).length + 1))}
          wrap="off"
          spellcheck={false}
          aria-label={t('parametersAsJson')}
          aria-describedby="json-help json-findings"
          aria-invalid={isBroken || findings.length > 0}
          aria-autocomplete="list"
          aria-controls={isOpen ? 'suggestions' : undefined}
          aria-activedescendant={isOpen ? `suggestion-${active}` : undefined}
          onKeyDown={onKeyDown}
          onBlur={() => setSuggestions([])}
          onMouseDown={() => setSuggestions([])}
          onInput={({ currentTarget, data }) => {
            onChange(currentTarget.value);
            setSuggestions([]);
            const line = currentTarget.value.slice(0, currentTarget.selectionStart).split('\n').at(-1)!;
            if (data?.length === 1 && hasOpenString(line)) void suggest();
          }}
        />
        {isOpen && (
          <ul
            ref={list}
            id="suggestions"
            role="listbox"
            aria-label={t('suggestions')}
            onMouseDown={(event) => event.preventDefault()}
          >
            {suggestions.map((suggestion, index) => (
              <li
                key={index}
                id={`suggestion-${index}`}
                role="option"
                aria-selected={index === active}
                onClick={() => accept(suggestion)}
              >
                {suggestion.label} <span class="note">{suggestion.detail}</span>
              </li>
            ))}
          </ul>
        )}
      </div>
      <p id="json-help" class="note">
        {isBroken ? t('fixJson') : t('jsonHelp')}
      </p>
      <ul id="json-findings" class="findings" aria-live="polite">
        {findings.map((finding, index) => (
          <li key={index}>
            <Button
              look="link"
              icon="error"
              label={t('problemAt', finding.line, finding.message)}
              onClick={() => goTo(finding)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
