// The one rule for what is secret, for variables and parameters alike. docs/writing-a-tool.md states it.
import { isRecord, type JsonSchema } from '../base/json';
import { referent } from '../base/json-pointer';
import { snakeCase } from '../base/words';

const SECRET_NAME = /password|secret|passphrase|(key|keys|token)$/i;
const SECRET_WORD = /(?<![a-z])(key|token)(?![a-z])/;
// As in a URL parser, the password ends at the last @ before the path.
const URL_PASSWORD = /(?<=:\/\/)([^\s/?#:]*:)([^\s/?#]+)(?=@)/g;
const BRANCHES = ['allOf', 'anyOf', 'oneOf', 'then', 'else'];

function withId(within: unknown, id: string): unknown {
  if (typeof within !== 'object' || within === null) return undefined;
  const { $id, $anchor } = within as JsonSchema;
  if ($id === id || `#${$anchor}` === id) return within;
  return Object.values(within).reduce((found, inner) => found ?? withId(inner, id), undefined);
}

/** Follows a pointer, an anchor or an `$id`. */
function resolveReference(root: unknown, reference: string): unknown {
  const [id, fragment = ''] = reference.split('#');
  const document = id ? withId(root, id) : root;
  return referent(document, `#${fragment}`) ?? withId(document, `#${fragment}`);
}

/** These schemas, and all that may apply to the same value through a `$ref` or a branch. */
function applicable(schemas: unknown[], root: unknown): JsonSchema[] {
  const found = new Set<JsonSchema>();
  const add = (schema: unknown) => isRecord(schema) && found.add(schema);
  schemas.forEach(add);
  for (const schema of found) {
    for (const keyword in schema) {
      const inner = schema[keyword];
      if (keyword === '$ref' && typeof inner === 'string') add(resolveReference(root, inner));
      else if (BRANCHES.includes(keyword)) [inner].flat().forEach(add);
    }
  }
  return [...found];
}

/** What the schemas say, or undefined where they leave it to the name. */
function markOf(schemas: JsonSchema[]): boolean | undefined {
  if (schemas.some(({ writeOnly }) => writeOnly === true)) return true;
  if (schemas.some(({ writeOnly }) => writeOnly === false)) return false;
  return schemas.some(({ format }) => format === 'password') || undefined;
}

const hasSecretName = (name: string) =>
  SECRET_NAME.test(name) || (/key|token/i.test(name) && SECRET_WORD.test(snakeCase(name)));

/** Whether a variable or a parameter is secret as a whole. `root` is what a `$ref` in `schema` points into. */
export function isSecret(name: string, schema?: unknown, root: unknown = schema): boolean {
  return markOf(applicable([schema], root)) ?? hasSecretName(name);
}

/** The schemas of a property, or without a name, of the items. */
function innerSchemas(schema: JsonSchema, name?: string): unknown[] {
  if (name === undefined) return [schema.items, schema.prefixItems, schema.additionalItems].flat();
  const { properties, patternProperties, additionalProperties } = schema;
  if (isRecord(properties) && Object.hasOwn(properties, name)) return [properties[name]];
  // Every pattern counts as matching: only a guest may run a script's regular expression.
  return [additionalProperties, ...Object.values(patternProperties ?? {})];
}

/** What the rule says about one position in a value. Made once for all the items of a list. */
class Field {
  readonly mark: boolean | undefined;
  private readonly schemas: JsonSchema[];
  private readonly children = new Map<string | undefined, Field>();

  constructor(
    schemas: unknown[],
    private readonly root: unknown,
    unmarked?: boolean,
  ) {
    this.schemas = applicable(schemas, root);
    this.mark = markOf(this.schemas) ?? unmarked;
  }

  child(name?: string): Field {
    let child = this.children.get(name);
    if (!child) {
      const schemas = this.schemas.flatMap((schema) => innerSchemas(schema, name));
      child = new Field(schemas, this.root, (name !== undefined && hasSecretName(name)) || this.mark);
      this.children.set(name, child);
    }
    return child;
  }
}

type Replace = (secret: string | number) => string;

function replaceIn(value: unknown, field: Field, replace: Replace): unknown {
  if (Array.isArray(value)) return value.map((item) => replaceIn(item, field.child(), replace));
  if (isRecord(value) && !ArrayBuffer.isView(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, replaceIn(item, field.child(name), replace)]),
    );
  }
  if (field.mark === false || value === '') return value;
  if (field.mark && (typeof value === 'string' || typeof value === 'number')) return replace(value);
  return typeof value === 'string' ? replaceUrlPasswords(value, replace) : value;
}

export function replaceUrlPasswords(text: string, replace: (password: string) => string): string {
  if (!text.includes('://')) return text;
  return text.replace(URL_PASSWORD, (_, user: string, password: string) => user + replace(password));
}

/** A copy of parameters or variables in which each secret, at any depth, has gone through `replace`. */
export function replaceSecrets(value: unknown, schema: unknown, replace: Replace): unknown {
  return replaceIn(value, new Field([schema], schema), replace);
}

export function secretsIn(value: unknown, schema?: JsonSchema): string[] {
  const secrets = new Set<string>();
  replaceSecrets(value, schema, (secret) => (secrets.add(`${secret}`), ''));
  return [...secrets];
}
