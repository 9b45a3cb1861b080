import type { ErrorInfo } from '../base/errors';
import type { JsonSchema } from '../base/json';
import type { ToolAnnotations } from './script';

export interface ToolDescription {
  name: string;
  /** From the workspace's root, where it lies inside. */
  file: string;
  description: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations: ToolAnnotations;
}

/** A tool that could not be described, or a target that names none. */
export interface DescriptionProblem {
  file: string;
  error: ErrorInfo;
}

export interface Description {
  tools: ToolDescription[];
  problems: DescriptionProblem[];
}
