import { schema } from '../authoring/schema-shape';
import { flag, list, map, object, text } from '../authoring/shapes';

// Metadata that is written alike in every format.
export const ENVIRONMENT = schema(
  'The JSON Schema of the variables, such as keys, that the user sets for this script.',
);

export const DEPENDENCIES = map('The npm packages to install, each with its version range.', {
  refersTo: 'package',
});

export const PERMISSIONS = object('What the script asks the user for. Asking grants nothing.', () => ({
  read: list('Files and folders to read.'),
  write: list('Files and folders to write.'),
  net: list('Hosts to reach, such as `example.com` or `example.com:8443`.'),
  build: list('Packages whose install scripts must run.'),
  run: flag('Whether it starts other programs.'),
}));

export const ANNOTATIONS = object('What agents may assume about the tool.', () => ({
  readOnlyHint: flag('Whether it changes nothing. Left out, it follows from the grants.'),
  destructiveHint: flag('Whether it may delete or overwrite.'),
  idempotentHint: flag('Whether a second call with the same input changes nothing more.'),
  openWorldHint: flag('Whether it reaches other systems. Left out, it follows from the grants.'),
  title: text('A name for clients to show.'),
}));
