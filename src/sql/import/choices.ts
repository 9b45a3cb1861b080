/** What a user may say in place of each guess of an import. */
export interface ImportChoices {
  /** For a file without a byte-order mark. */
  encoding?: string;
  /** The line of the header, from 1. The lines above it are skipped. */
  header?: number | 'none';
  decimal?: '.' | ',';
  /** Columns that stay as typed. */
  text?: string[];
  /** Converts dates to ISO. `auto` fails where day and month are in doubt. By default dates stay as typed. */
  dates?: 'auto' | 'dmy' | 'mdy';
}
