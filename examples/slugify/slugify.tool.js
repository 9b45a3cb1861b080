module.exports = {
  getMetadata() {
    return {
      id: 'slugify',
      description: 'Turn a title into a slug for a URL or a file name',
      version: '1.0.0',
      manual: '@manual://slugify',
    };
  },

  getDependencies() {
    return { '@sindresorhus/slugify': '^2.2.1' };
  },

  getSchema() {
    return {
      parameters: {
        type: 'object',
        properties: {
          text: { type: 'string', minLength: 1, description: 'The title' },
          separator: {
            type: 'string',
            enum: ['-', '_', '.'],
            default: '-',
            description: 'What joins the words',
          },
          maxLength: { type: 'integer', minimum: 1, default: 80, description: 'The longest slug allowed' },
        },
        required: ['text'],
        additionalProperties: false,
      },
    };
  },

  async execute({ text, separator, maxLength }) {
    // This package is ESM-only, so `require` would refuse it.
    const slugify = await loadModule('@sindresorhus/slugify');
    const whole = slugify(text, { separator, decamelize: false });
    if (!whole) {
      return {
        success: false,
        error: 'The text has no letter or digit with a Latin spelling.',
        suggestion: 'Translate or romanise it first.',
      };
    }
    return { success: true, data: { slug: this.shorten(whole, separator, maxLength) } };
  },

  shorten(slug, separator, maxLength) {
    if (slug.length <= maxLength) return slug;
    const lastBreak = slug.lastIndexOf(separator, maxLength);
    return slug.slice(0, lastBreak > 0 ? lastBreak : maxLength);
  },
};
