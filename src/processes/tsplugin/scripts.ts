import type ts from 'typescript';
import { read, type Reading } from './reading';
import { ScriptService, type ServerContext } from './script-service';
import { Toolboxes } from './toolboxes';

const MAX_READINGS = 64;
const MAX_SERVICES = 6;

/** Moves an entry to the end. @returns the oldest value, which it removed, where that made too many */
function keep<T>(recent: Map<string, T>, key: string, value: T, limit: number): T | undefined {
  recent.delete(key);
  recent.set(key, value);
  const [oldest] = recent;
  return recent.size > limit && oldest && recent.delete(oldest[0]) ? oldest[1] : undefined;
}

/** The scripts of one project that were asked about lately. */
export class Scripts {
  private readonly readings = new Map<string, { text: string; reading?: Reading }>();
  private readonly services = new Map<string, ScriptService>();
  private readonly toolboxes = new Toolboxes();
  private readonly server: ServerContext;

  constructor(typescript: typeof ts, project: ts.server.Project) {
    const registry = typescript.createDocumentRegistry(
      project.useCaseSensitiveFileNames(),
      project.getCurrentDirectory(),
    );
    this.server = { typescript, project, registry };
  }

  /** Undefined for a file that is no script. */
  readingOf(file: string): Reading | undefined {
    const { project } = this.server;
    const snapshot = project.projectService.getScriptInfo(file)?.getSnapshot();
    if (!snapshot) return undefined;
    const text = snapshot.getText(0, snapshot.getLength());
    const last = this.readings.get(file);
    const reading = last?.text === text ? last.reading : read(file, text, last?.reading);
    keep(this.readings, file, { text, reading }, MAX_READINGS);
    return reading;
  }

  serviceOf(file: string): ScriptService | undefined {
    const reading = this.readingOf(file);
    if (!reading) return undefined;
    const toolbox = this.toolboxes.folderOf(file);
    let script = this.services.get(file);
    if (!script || script.toolbox !== toolbox) {
      script?.service.dispose();
      script = new ScriptService(this.server, file, toolbox, reading);
    }
    script.reading = reading;
    keep(this.services, file, script, MAX_SERVICES)?.service.dispose();
    return script;
  }

  dispose(): void {
    for (const { service } of this.services.values()) service.dispose();
    this.services.clear();
  }
}
