declare module '@vscode/codicons/src/icons/*' {
  const dataUrl: string;
  export default dataUrl;
}

declare module '*/grid.css' {
  const text: string;
  export default text;
}
