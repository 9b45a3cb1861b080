// A finding links to its rule, so each section of docs/rules.md is shipped as a page of its own.
const fs = require('node:fs');
const path = require('node:path');

module.exports = {
  after({ emit }) {
    const page = fs.readFileSync(path.join(__dirname, '..', '..', 'docs', 'rules.md'), 'utf8');
    for (const section of page.split(/^## /m).slice(1))
      emit(`rules/${section.split(/\s/, 1)[0]}.md`, `# ${section}`);
  },
};
