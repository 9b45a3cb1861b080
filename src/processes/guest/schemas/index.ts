export { toJsonSchema } from './json-schema';
export { isLibrarySchema } from './library';
export { validatorFor, type Validate, type Validated } from './validate';
