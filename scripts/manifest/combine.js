// Turns the features' manifests into package.json's editor fields and the texts that they refer to.
const DEFAULT_ORDER = 100;

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Replaces each `{ en, zh }` by a `%key%`. Keys use ids rather than positions, so they outlive reordering. */
function extractTexts(value, key, texts) {
  if (Array.isArray(value)) {
    const idOf = (item, index) => item?.command ?? item?.id ?? item?.name ?? index;
    return value.map((item, index) => extractTexts(item, `${key}.${idOf(item, index)}`, texts));
  }
  if (!isObject(value)) return value;
  if ('en' in value || 'zh' in value) {
    if (!value.en || !value.zh) throw new Error(`${key} needs both "en" and "zh".`);
    if (key in texts.en) throw new Error(`${key} is declared twice.`);
    [texts.en[key], texts.zh[key]] = [value.en, value.zh];
    return `%${key}%`;
  }
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, extractTexts(inner, `${key}.${name}`, texts)]),
  );
}

function merge(first, second, key) {
  if (first === undefined || first === second) return second;
  if (Array.isArray(first) && Array.isArray(second)) return [...first, ...second];
  if (!isObject(first) || !isObject(second)) throw new Error(`Two features give ${key} different values.`);
  const merged = { ...first };
  for (const [name, value] of Object.entries(second))
    merged[name] = merge(first[name], value, `${key}.${name}`);
  return merged;
}

/** @param manifests `{ feature, contents }`, where contents may have `order`, `activationEvents`, `capabilities` and `contributes` */
function combineManifests(manifests) {
  const texts = { en: {}, zh: {} };
  const orderOf = ({ contents }) => contents.order ?? DEFAULT_ORDER;
  const ordered = manifests.toSorted((a, b) => orderOf(a) - orderOf(b));
  const joined = (field) =>
    ordered
      .map(({ feature, contents }) => extractTexts(contents[field] ?? {}, feature, texts))
      .reduce((all, own) => merge(all, own, field), {});
  const contributes = joined('contributes');
  contributes.commands = (contributes.commands ?? []).map((command) => ({
    ...command,
    category: 'Toolcrib',
  }));
  const ids = contributes.commands.map(({ command }) => command);
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated) throw new Error(`Two features declare the command ${repeated}.`);
  const activationEvents = [...new Set(ordered.flatMap(({ contents }) => contents.activationEvents ?? []))];
  return { activationEvents, capabilities: joined('capabilities'), contributes, texts };
}

module.exports = { combineManifests };
