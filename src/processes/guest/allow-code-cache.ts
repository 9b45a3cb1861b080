import v8 from 'node:v8';

// The heap has its limit by now. While the flag stays set, V8 refuses the compiled code that Node ships, and each
// built-in module takes three times as long to load. Electron may freeze V8's flags.
if (!process.versions.electron) v8.setFlagsFromString('--max-old-space-size=0');
