import type ts from 'typescript';
import { renaming } from './rename';
import { Scripts } from './scripts';
import { typedAnswers } from './typed-answers';

type Method = (file: string, ...rest: unknown[]) => unknown;

function decorate(typescript: typeof ts, info: ts.server.PluginCreateInfo): ts.LanguageService {
  const { project, languageService: own } = info;
  const { logger, serverMode } = project.projectService;
  const scripts = new Scripts(typescript, project);
  const methods = own as unknown as Record<string, Method | undefined>;
  const replaced: Record<string, Method> = {};

  /** Where the plugin fails, the editor still gets the answer that it would get without it. */
  function replace(name: string, method: Method): void {
    replaced[name] = (...args) => {
      try {
        return method(...args);
      } catch (thrown) {
        if (project.getCancellationToken().isCancellationRequested()) throw thrown;
        logger.info(`Toolcrib could not answer ${name}: ${(thrown as Error).stack}`);
        return methods[name]?.(...args);
      }
    };
  }

  for (const [name, method] of Object.entries(renaming(own, scripts))) replace(name, method as Method);
  // The server's early check of the visible lines is optional, and would not see the script's types.
  const answers = { ...typedAnswers(own), getRegionSemanticDiagnostics: () => undefined };
  const isSemantic = serverMode === typescript.LanguageServiceMode.Semantic;
  for (const [name, answer] of Object.entries(isSemantic ? answers : {})) {
    replace(name, (file, ...rest) => {
      const script = scripts.serviceOf(file);
      if (!script) return methods[name]?.(file, ...rest);
      return (answer as (...args: unknown[]) => unknown)(script, ...rest);
    });
  }
  return {
    ...own,
    ...replaced,
    dispose() {
      scripts.dispose();
      own.dispose();
    },
  };
}

/** The TypeScript server calls this once for each project. CONTRIBUTING.md explains how it works. */
export function createPlugin({ typescript }: { typescript: typeof ts }): ts.server.PluginModule {
  let project: ts.server.Project | undefined;
  return {
    create(info) {
      project = info.project;
      return Number.parseInt(typescript.version) < 5 ? info.languageService : decorate(typescript, info);
    },
    // The extension sends a configuration when packages may have been installed.
    onConfigurationChanged: () => project?.refreshDiagnostics(),
  };
}
