/** What may be written at one place of a script's metadata. */
export interface Shape {
  /** Markdown. */
  doc?: string;
  /** A snippet for a new field's value. `'` stands for the file's own quote. */
  fill?: string;
  /** The fields of an object. A function, since a schema holds schemas. */
  fields?: () => Readonly<Record<string, Shape>>;
  /** What an array holds, or an object whose names are the author's own. */
  each?: Shape;
  /** The usual values, each with its meaning. */
  values?: Readonly<Record<string, string>>;
  /** For a value that names something else: the names that there are. */
  names?: readonly string[];
  /** For a value whose meaning depends on where it stands. */
  refersTo?: 'package' | 'property';
}

export const text = (doc: string): Shape => ({ doc, fill: "'$0'" });
export const number = (doc: string): Shape => ({ doc, fill: '$0' });
export const flag = (doc: string): Shape => ({ doc, fill: '${1|true,false|}' });
export const list = (doc: string, each?: Shape): Shape => ({ doc, fill: '[$0]', each });
export const map = (doc: string, each?: Shape): Shape => ({ doc, fill: '{ $0 }', each });
export const object = (doc: string, fields: Shape['fields']): Shape => ({ doc, fill: '{ $0 }', fields });
