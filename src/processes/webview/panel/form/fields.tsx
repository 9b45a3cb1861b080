import { createContext, type ComponentChildren, type VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { fieldsOf, isRecord, listOf, type JsonSchema, type Steps } from '../../../../base/json';
import { pathText } from '../../../../base/json-pointer';
import { IconButton, ShowMore, Button, Icon } from '../controls';
import { t } from '../host';
import { ChoiceInput, ParsedInput, TextInput } from './inputs';
import { itemSchemaOf, kindOf, own, propertiesOf, shapeOf, typesOf, variantsOf, type Kind } from './shape';
import { constantsOf, emptyValueOf, isOfType, variantFor, withProperty } from './entered';

interface FieldProps {
  schema: unknown;
  path: Steps;
  value: unknown;
  required: boolean;
  onChange(value: unknown): void;
  onRemove?(): void;
}

type GroupProps = Omit<FieldProps, 'schema'> & { shape: JsonSchema };

/** Deeper objects start folded, which also ends a schema that refers to itself. */
const OPEN_DEPTH = 2;
const PAGE = 50;

const FormContext = createContext({ root: {} as JsonSchema, problems: new Map<string, string>() });
const idOf = (path: Steps) => `field-${encodeURIComponent(JSON.stringify(path))}`;
const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** `problems` are by path. */
export function Form(props: {
  schema: JsonSchema;
  value: unknown;
  problems: Map<string, string>;
  onChange(value: unknown): void;
}): VNode {
  const { schema, value, problems, onChange } = props;
  return (
    <FormContext.Provider value={{ root: schema, problems }}>
      <Field schema={schema} path={[]} value={value} required onChange={onChange} />
    </FormContext.Provider>
  );
}

/** The shape to edit a value by, and where there are alternatives, the list to choose among them. */
function useVariant({ schema, path, value, onChange }: FieldProps): { shape: JsonSchema; chooser?: VNode } {
  const { root } = useContext(FormContext);
  const [chosen, setChosen] = useState(0);
  const general = shapeOf(schema, root, value);
  const variants = variantsOf(general, root, value);
  if (variants.length === 0) return { shape: general };
  const index = variantFor(variants, root, value, chosen);
  const choose = (next: number) => {
    setChosen(next);
    const variant = variants[next]!;
    const kept = Object.entries(fieldsOf(value)).filter(([name]) => own(variant.properties, name));
    onChange(
      kindOf(variant) === 'object' ? Object.fromEntries([...kept, ...constantsOf(variant, root)]) : undefined,
    );
  };
  const nameOf = (variant: JsonSchema, at: number) =>
    textOf(variant.title) ??
    textOf(constantsOf(variant, root)[0]?.[1]) ??
    (variants.filter((other) => `${typesOf(other)}` === `${typesOf(variant)}`).length === 1
      ? typesOf(variant)[0]
      : undefined) ??
    t('option', at + 1);
  const chooser = (
    <select
      class="variant"
      aria-label={t('variant', pathText(path) || t('input'))}
      value={index}
      onChange={(event) => choose(Number(event.currentTarget.value))}
    >
      {variants.map((variant, at) => (
        <option key={at} value={at}>
          {nameOf(variant, at)}
        </option>
      ))}
    </select>
  );
  return { shape: variants[index]!, chooser };
}

/** A value that its editor could not show is edited as JSON, so nothing is sent unseen. */
function editorFor(shape: JsonSchema, { path, value }: FieldProps): Kind {
  if (path.length === 0) return isRecord(value ?? {}) ? 'object' : 'json';
  const kind = kindOf(shape);
  return value === undefined || kind === 'choice' || kind === 'number' || isOfType(shape, value)
    ? kind
    : 'json';
}

function Field(props: FieldProps): VNode {
  const { path, value, required, onChange, onRemove } = props;
  const problem = useContext(FormContext).problems.get(pathText(path));
  const { shape, chooser } = useVariant(props);
  const kind = editorFor(shape, props);
  const [isOpened, setOpened] = useState(path.length <= OPEN_DEPTH);
  const id = idOf(path);
  const nameAt = path.findLastIndex((key) => typeof key === 'string');
  const name = textOf(path[nameAt]) ?? t('input');
  const label = pathText(path.slice(Math.max(0, nameAt))) || name;
  const isGroup = kind === 'object' || kind === 'array';
  const description = textOf(shape.description) ?? textOf(shape.title);
  const notes = (
    <div id={`${id}-notes`}>
      {description && path.length > 0 && <p class="note">{description}</p>}
      {problem && (
        <p class="problem">
          <Icon name="error" /> {problem}
        </p>
      )}
    </div>
  );
  const Members = kind === 'array' ? Items : Properties;
  const members = <Members {...props} shape={shape} />;
  if (path.length === 0 && kind === 'object') {
    return (
      <>
        {chooser && <div class="field">{chooser}</div>}
        {members}
        {notes}
      </>
    );
  }

  const head = (
    <div class="row head">
      <label id={`${id}-label`} for={isGroup ? undefined : id}>
        {label}
      </label>
      {required && !onRemove && (
        <span class="note" aria-hidden={!isGroup}>
          {t('required')}
        </span>
      )}
      {chooser}
      {onRemove && <IconButton icon="close" label={t('remove', pathText(path))} onClick={onRemove} />}
    </div>
  );
  if (isGroup) {
    const open = <Button look="link" icon="add" label={t('change', label)} onClick={() => setOpened(true)} />;
    return (
      <div
        class="field"
        id={id}
        role="group"
        aria-labelledby={`${id}-label`}
        aria-describedby={`${id}-notes`}
      >
        {head}
        {notes}
        <div class="nested">{kind === 'array' || isOpened || value !== undefined ? members : open}</div>
      </div>
    );
  }
  const control = {
    id,
    'aria-describedby': `${id}-notes`,
    'aria-required': required,
    'aria-invalid': !!problem,
  };
  const input = { name, shape, value, required, control, onChange };
  return (
    <div class="field">
      {head}
      <div class="row entry">
        {kind === 'choice' && <ChoiceInput {...input} />}
        {kind === 'text' && <TextInput {...input} />}
        {(kind === 'number' || kind === 'json') && <ParsedInput {...input} kind={kind} />}
      </div>
      {notes}
    </div>
  );
}

function Properties({ shape, path, value, required, onChange }: GroupProps): ComponentChildren {
  const declared = propertiesOf(shape);
  const undeclared = Object.keys(fieldsOf(value)).filter((key) => !declared.some(({ name }) => name === key));
  const set = (name: string, item: unknown) => {
    const object = withProperty(value, name, item);
    onChange(required || Object.keys(object).length > 0 ? object : undefined);
  };
  const field = (name: string) => ({
    path: [...path, name],
    value: own(value, name),
    onChange: (item: unknown) => set(name, item),
  });
  if (declared.length + undeclared.length === 0) return <p class="note field">{t('noParameters')}</p>;
  return [
    ...declared.map(({ name, schema, required }) => (
      <Field key={name} {...field(name)} schema={schema} required={required} />
    )),
    ...undeclared.map((name) => (
      <Field
        key={name}
        {...field(name)}
        schema={shape.additionalProperties}
        required
        onRemove={() => set(name, undefined)}
      />
    )),
  ];
}

function Items({ shape, path, value, required, onChange }: GroupProps): VNode {
  const { root } = useContext(FormContext);
  const items = listOf(value);
  const [limit, setLimit] = useState(PAGE);
  const list = useRef<HTMLDivElement>(null);
  const isChanged = useRef<'added' | 'removed'>();
  // The keyboard follows a new item, and outlives a removed one.
  useLayoutEffect(() => {
    const added = list.current?.children[items.length - 1]?.querySelector<HTMLElement>(
      'input, textarea, select, .link',
    );
    if (isChanged.current)
      ((isChanged.current === 'added' && added) || (list.current?.lastElementChild as HTMLElement)).focus();
    isChanged.current = undefined;
  }, [items.length]);
  const change = (next: unknown[], how?: 'added' | 'removed') => {
    isChanged.current = how;
    onChange(required || next.length > 0 ? next : undefined);
  };
  const add = () => {
    setLimit(Math.max(limit, items.length + 1));
    change([...items, emptyValueOf(shapeOf(itemSchemaOf(shape, items.length), root, undefined))], 'added');
  };
  return (
    <div ref={list}>
      {items.slice(0, limit).map((item, index) => (
        <Field
          key={index}
          schema={itemSchemaOf(shape, index)}
          path={[...path, index]}
          value={item}
          required
          onChange={(next) => change(items.with(index, next))}
          onRemove={() => change(items.toSpliced(index, 1), 'removed')}
        />
      ))}
      <ShowMore left={items.length - limit} onClick={() => setLimit(limit + PAGE)} />
      {items.length <= limit && <Button look="link" icon="add" label={t('addItem')} onClick={add} />}
    </div>
  );
}
