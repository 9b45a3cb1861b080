export interface BuildGuestApi {
  /** Runs one install script through the shell. `output` is the end of what it printed. */
  run(request: { script: string; env: Record<string, string>; searchFirst: string[] }): {
    exitCode: number;
    output: string;
  };
}
