import type * as t from '@babel/types';
import type { Fix, RuleCode } from '../../authoring/findings';
import type { RuleContext } from '../../authoring/rule-context';
import {
  DRAFT_7,
  STRING_FORMATS,
  IN_PLACE,
  LATER_DRAFTS,
  TYPES,
  type KeywordType,
} from '../../authoring/schema-keywords';
import { didYouMean, misspelt } from '../../authoring/spelling';
import { nearest } from '../../base/nearest';
import {
  entriesOf,
  fieldOf,
  isUndefined,
  stringIn,
  toJson,
  UNKNOWN,
  type Container,
  type Value,
} from '../../syntax/value';
import { whyRefused } from './defaults';
import { propertyNamesOf, resolvePointer, typesOf } from './structure';
import { patternProblem, ValueCheck } from './value-check';

const KEYWORDS = [...DRAFT_7.keys(), ...LATER_DRAFTS.keys()];
const SHORT_FORMS = new Map([
  ['desc', 'description'],
  ['defaultValue', 'default'],
]);
const SIZE_OF_TYPE: Record<string, string> = { string: 'Length', array: 'Items', object: 'Properties' };

function keywordMeantBy(name: string, schema: Container): string | undefined {
  if (name === 'min' || name === 'max') return name + (SIZE_OF_TYPE[typesOf(schema)[0] ?? ''] ?? 'imum');
  return SHORT_FORMS.get(name) ?? misspelt(name, KEYWORDS);
}

/** Judges a schema where it is written, so the known parts of a partly computed one are checked too. */
export class SchemaWalk {
  /** Each schema object that was reached. */
  readonly schemas = new Set<Container>();
  private readonly references: Value[] = [];
  private readonly namesIn = new Map<Value, Set<string> | undefined>();
  private readonly values: ValueCheck;
  private readonly draft: string;

  constructor(
    private readonly context: RuleContext,
    private readonly root: Container,
    /** The code of a fault that a validator would refuse. */
    private readonly invalid: RuleCode,
  ) {
    this.values = new ValueCheck(context.write, (at, message, fix) => this.refuse(at, message, fix));
    this.draft = /2019-09|2020-12/.exec(stringIn(fieldOf(root, '$schema')) ?? '')?.[0] ?? '';
  }

  run(): this {
    this.schema(this.root);
    // An id or an anchor changes what references mean, which is left to the validator.
    const hasIds = [...this.schemas].some(
      (schema) => schema.fields.has('$anchor') || (schema.fields.has('$id') && schema !== this.root),
    );
    for (const reference of hasIds ? [] : this.references) this.reference(reference);
    return this;
  }

  /** `whole` is the outermost schema that describes the same value. */
  private schema(value: Value, whole: Value = value): void {
    if (value.kind === 'computed' || (value.kind === 'primitive' && typeof value.value === 'boolean')) return;
    if (value.kind !== 'object') {
      const type = TYPES.find((name) => name === stringIn(value));
      const message = `A schema must be an object, such as { type: "${type ?? 'string'}" }.`;
      return this.refuse(value.node, message, this.values.becomes(value.node, type && { type }));
    }
    if (this.schemas.has(value)) return;
    this.schemas.add(value);
    for (const { name, key, value: content } of entriesOf(value)) {
      const takes = DRAFT_7.get(name) ?? (this.draft ? LATER_DRAFTS.get(name) : undefined);
      if (takes)
        this.keyword(name, takes, content, IN_PLACE.has(name) || name === 'required' ? whole : undefined);
      else if (!LATER_DRAFTS.has(name)) this.unknownKeyword(name, key, value);
    }
    this.format(fieldOf(value, 'format'));
    this.defaultOf(value);
  }

  private keyword(name: string, takes: KeywordType, value: Value, whole: Value | undefined): void {
    const { values } = this;
    switch (takes) {
      case 'schema':
        return this.schema(value, whole);
      case 'items':
        if (value.kind !== 'array') return this.schema(value);
        if (this.draft === '2020-12')
          return this.refuse(value.node, 'In 2020-12, a list of schemas is prefixItems.');
        return values.choices(name, value, true).forEach((item) => this.schema(item));
      case 'schemas':
        return values.choices(name, value, true).forEach((item) => this.schema(item, whole));
      case 'namedSchemas':
      case 'dependencies':
        return this.named(name, takes, value, whole);
      case 'type':
        return values.type(value);
      case 'enum':
        return void values.choices(name, value, !!this.draft);
      case 'required':
        return typeof toJson(value) === 'boolean'
          ? undefined
          : this.required(values.names(name, value), whole!);
      default:
        if (takes === 'reference') this.references.push(value);
        return values.scalar(name, takes, value);
    }
  }

  private named(keyword: string, takes: KeywordType, map: Value, whole: Value | undefined): void {
    if (map.kind !== 'object' && map.kind !== 'computed')
      return this.refuse(map.node, `${keyword} must be an object, with a schema under each name.`);
    for (const { name, key, value } of entriesOf(map)) {
      const problem = keyword === 'patternProperties' && patternProblem(name);
      if (problem) this.refuse(key, problem);
      if (value.kind === 'array' && takes === 'dependencies') this.values.names(keyword, value);
      else if (value.kind === 'array' && name === 'required')
        this.refuse(key, `required belongs beside ${keyword}, not inside it.`);
      else this.schema(value, whole);
    }
  }

  private required(items: Value[], whole: Value): void {
    if (!this.namesIn.has(whole)) this.namesIn.set(whole, propertyNamesOf(whole, this.root));
    const known = this.namesIn.get(whole);
    if (!known) return;
    const listed = new Set(items.map(stringIn));
    for (const item of items) {
      const name = stringIn(item);
      if (name === undefined || known.has(name)) continue;
      const unlisted = [...known].filter((other) => !listed.has(other));
      const meant = nearest(name, unlisted);
      this.suspect(item.node, `"${name}" is required, but is not among the properties.`, meant);
    }
  }

  private unknownKeyword(name: string, key: t.Node, schema: Container): void {
    const meant = keywordMeantBy(name, schema);
    if (meant && !schema.fields.has(meant))
      this.suspect(key, `"${name}" is not a JSON Schema keyword, so it has no effect.`, meant);
  }

  private format(value: Value): void {
    const name = stringIn(value);
    const meant = name && !STRING_FORMATS.includes(name) && misspelt(name, STRING_FORMATS);
    if (meant) this.suspect(value.node, `"${name}" is not a known format, so it has no effect.`, meant);
  }

  private defaultOf(schema: Container): void {
    const value = fieldOf(schema, 'default');
    const data = toJson(value);
    const reason = data !== undefined && data !== UNKNOWN && whyRefused(data, schema);
    if (!reason) return;
    const choices = entriesOf(fieldOf(schema, 'enum')).flatMap((choice) => stringIn(choice.value) ?? []);
    const meant = typeof data === 'string' && !choices.includes(data) ? nearest(data, choices) : undefined;
    this.suspect(value.node, `The default breaks its own schema: ${reason}.`, meant);
  }

  private reference(value: Value): void {
    const target = stringIn(value);
    if (target === undefined) return;
    if (!target.startsWith('#') && target !== '') {
      if (!isUndefined(fieldOf(this.root, '$id')) || target.includes('json-schema.org')) return;
      return this.refuse(value.node, 'A $ref can lead only into this schema, as in "#/definitions/name".');
    }
    if (resolvePointer(this.root, target)) return;
    const places = ['definitions', '$defs', 'properties'].flatMap((keyword) =>
      entriesOf(fieldOf(this.root, keyword)).map(({ name }) => `#/${keyword}/${name}`),
    );
    const lastOf = (pointer: string) => pointer.slice(pointer.lastIndexOf('/') + 1);
    const name = nearest(lastOf(target), places.map(lastOf));
    const meant = places.find((place) => lastOf(place) === name);
    const message = `Nothing in this schema is at "${target}".${didYouMean(meant)}`;
    this.refuse(value.node, message, this.context.write.respell(value.node, meant));
  }

  private refuse(at: t.Node, message: string, fix?: Fix): void {
    this.context.report({ code: this.invalid, at, message, fixes: [fix] });
  }

  private suspect(at: t.Node, message: string, meant?: string): void {
    const fixes = [this.context.write.respell(at, meant)];
    this.context.report({ code: 'suspect-schema', at, message: message + didYouMean(meant), fixes });
  }
}
