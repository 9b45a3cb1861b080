/** For an element's text, or an attribute in quotes. */
export function escapeHtml(text: string | number | bigint): string {
  return String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
