// Programs from conda-forge, kept in the user's cache folder.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { findProgram, run } = require('./commands');

const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'toolcrib');

const hasMicromamba = () => findProgram('micromamba') !== undefined;

/** @param verb `create` or `update` */
function micromamba(verb, prefix, ...specs) {
  if (verb === 'create') fs.rmSync(prefix, { recursive: true, force: true }); // What an interrupted install left.
  run('micromamba', [verb, '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...specs]);
}

module.exports = { CACHE, hasMicromamba, micromamba };
