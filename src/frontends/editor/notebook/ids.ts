// As in manifest.json.
export const NOTEBOOK_TYPE = 'toolcrib.sqlNotebook';
export const RENDERER_ID = 'toolcrib.grid';
/** The editor's own `sql` is labelled "MS SQL". */
export const CELL_LANGUAGE = 'toolcrib-sql';
/** A cell that was pasted, or made by another extension, may be in `sql`. */
export const CELL_LANGUAGES = [CELL_LANGUAGE, 'sql'];
