// Style sheets that the build gathers into the panel's main.css.
declare module '*/codicon.css';
declare module '*/panel.css';
