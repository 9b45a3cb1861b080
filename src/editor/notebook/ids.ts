// As in manifest.json.
export const NOTEBOOK_TYPE = 'toolcrib.sqlNotebook';
export const RENDERER_ID = 'toolcrib.grid';
export const CELL_LANGUAGE = 'sql';
