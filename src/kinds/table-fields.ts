// What the kinds that follow the writes to a table share.
import type { SectionField } from './kind';

export const TABLE_FIELDS: Record<string, SectionField> = {
  table: { type: 'string', property: 'table', strict: true, required: true, doc: 'The name of the table.' },
  database: {
    type: 'string',
    property: 'database',
    strict: true,
    doc: 'The one database file that it is for. Without it, every database of the workspace.',
  },
};

export const rowSchema = (description: string): object => ({ type: ['object', 'null'], description });
