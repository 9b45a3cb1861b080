import type { ErrorInfo } from '../../base/errors';

/** What `register-install.js FILE` prints. */
export interface Installation {
  /** The script and the files it imports. None where the file is no script. */
  files: string[];
  declared: string[];
  toolbox?: string;
  error?: ErrorInfo;
}
