import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { listOf, type JsonSchema } from '../../../../base/json';
import { isSecret } from '../../../../model/secrets';
import { IconButton, Icon } from '../controls';
import { editor, t } from '../host';
import { choicesOf, isPath, isSame, own } from './shape';
import { readText, roundedIn, writeText } from './entered';

interface InputProps {
  /** The property's name, or that of the list that holds it. */
  name: string;
  shape: JsonSchema;
  value: unknown;
  required: boolean;
  /** The id and the ARIA attributes that tie it to its label, help and problem. */
  control: { id: string; 'aria-describedby': string; 'aria-required': boolean; 'aria-invalid': boolean };
  onChange(value: unknown): void;
}

const MAX_ROWS = 12;
const shown = (value: unknown) => (typeof value === 'string' && value !== '' ? value : JSON.stringify(value));

function placeholderOf({ default: fallback, examples }: JsonSchema): string | undefined {
  if (fallback !== undefined) return t('default', shown(fallback));
  return listOf(examples).length > 0 ? shown(listOf(examples)[0]) : undefined;
}

type LinesProps = InputProps['control'] & { value: string; placeholder?: string; onText(text: string): void };

/** Looks like one line, and grows with what is typed or pasted. */
function Lines({ onText, ...props }: LinesProps): VNode {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const element = area.current!;
    element.rows = 1;
    while (element.scrollHeight > element.clientHeight + 1 && element.value && element.rows < MAX_ROWS)
      element.rows++;
  }, [props.value]);
  return (
    <textarea
      ref={area}
      {...props}
      title={t('moreLines')}
      spellcheck={false}
      onInput={(event) => onText(event.currentTarget.value)}
    />
  );
}

export function TextInput({ name, shape, value, required, control, onChange }: InputProps): VNode {
  const props = {
    ...control,
    value: (value as string | undefined) ?? '',
    placeholder: placeholderOf(shape),
  };
  const onText = (text: string) => onChange(text === '' && !required ? undefined : text);
  // The rest of the form may change while the dialog is open, and this field may go.
  const latest = useRef<typeof onChange>();
  useLayoutEffect(() => {
    latest.current = onChange;
    return () => (latest.current = undefined);
  });
  const browse = () => editor.call('pickPath', undefined).then((path) => path && latest.current?.(path));
  return (
    <>
      {isSecret(name, shape) ? (
        <input type="password" {...props} onInput={(event) => onText(event.currentTarget.value)} />
      ) : (
        <Lines {...props} onText={onText} />
      )}
      {isPath(name, shape) && <IconButton icon="folder-opened" label={t('browse', name)} onClick={browse} />}
    </>
  );
}

/** A number, or JSON of any type. It keeps the text as typed, so that `1.` does not turn into `1`. */
export function ParsedInput({
  kind,
  name,
  shape,
  value,
  control,
  onChange,
}: InputProps & { kind: 'number' | 'json' }): VNode {
  const [typed, setTyped] = useState('');
  const text = isSame(readText(typed, kind), value) ? typed : writeText(value, kind);
  const placeholder = placeholderOf(shape);
  const onText = (next: string) => {
    setTyped(next);
    onChange(readText(next, kind));
  };
  const lost = roundedIn(text, kind);
  const warning = lost && (
    <p class="problem" role="alert">
      <Icon name="warning" /> {t('roundedField', lost.literal, lost.rounded)}
    </p>
  );
  if (kind === 'number')
    return (
      <div class="grow">
        <input
          type={isSecret(name, shape) ? 'password' : 'text'}
          inputMode="decimal"
          {...control}
          value={text}
          placeholder={placeholder}
          onInput={(event) => onText(event.currentTarget.value)}
        />
        {warning}
      </div>
    );
  return (
    <div class="grow code">
      <Lines {...control} value={text} placeholder={placeholder ?? t('anyJson')} onText={onText} />
      {warning ?? (value === text && /^\s*[[{]/.test(text) && <p class="note">{t('notJson')}</p>)}
    </div>
  );
}

export function ChoiceInput({ shape, value, required, control, onChange }: InputProps): VNode {
  const listed = choicesOf(shape) ?? [];
  const choices =
    value === undefined || listed.some((choice) => isSame(choice, value)) ? listed : [...listed, value];
  const current = value === undefined && required && listed.length === 1 ? listed[0] : value;
  const titleOf = (choice: unknown) =>
    own(
      listOf(shape.oneOf ?? shape.anyOf).find((branch) => isSame(own(branch, 'const'), choice)),
      'title',
    );
  return (
    <select
      {...control}
      value={choices.findIndex((choice) => isSame(choice, current))}
      onChange={(event) => onChange(choices[Number(event.currentTarget.value)])}
    >
      <option value={-1}>
        {shape.default === undefined ? `(${t('notSet')})` : t('default', shown(shape.default))}
      </option>
      {choices.map((choice, index) => (
        <option key={index} value={index}>
          {shown(titleOf(choice) ?? choice)}
        </option>
      ))}
    </select>
  );
}
