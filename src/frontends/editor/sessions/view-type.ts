/** As in manifest.json. It begins with the run panel's type, so that both kinds of tab share a group. */
export const SESSION_VIEW_TYPE = 'toolcrib.runInSession';
