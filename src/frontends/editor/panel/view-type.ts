/** As in manifest.json. */
export const VIEW_TYPE = 'toolcrib.run';
