export function hasOpenString(line: string): boolean {
  return line.replace(/\\./g, '').split('"').length % 2 === 0;
}
