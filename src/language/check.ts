import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SEVERITY_OF, type Finding, type RuleCode } from '../authoring/findings';
import type { WorkspaceInfo } from '../authoring/rule-context';
import { cancelled, ToolcribError, tryOr } from '../base/errors';
import { LIMITS } from '../base/limits';
import { isFolder, realPathOf } from '../base/real-path';
import { decodeSource } from '../base/text';
import type { Catalog } from '../catalog/catalog';
import { discover } from '../catalog/discovery';
import { shownPath } from '../catalog/names';
import { tooLarge } from '../catalog/reader';
import { formatOf, WHAT_A_SCRIPT_IS } from '../formats';
import { readSource, type Reading } from '../formats/read';
import { isSourceFile } from '../formats/recognise';
import type { Grants } from '../model/grants';
import { scriptId, stateKeyOf, type Script } from '../model/script';
import { kindOf } from '../kinds';
import { countProblem } from '../schema/agents/client-rules';
import { FileSnapshot } from '../store/file-snapshot';
import { checkConfig } from './config';
import { inspect } from './inspect';

const NOT_A_SCRIPT = `This is no script. ${WHAT_A_SCRIPT_IS}`;

/** A Workspace is one. */
export interface CheckerParts {
  root: string;
  catalog: Catalog;
  installer: {
    installed(declaration: Script & { key: string }): { folder: string } | undefined;
    lockIn(root: string): {
      rangesFor(owner: { key: string; serverName?: string }): Readonly<Record<string, string>> | undefined;
      peersFor(owner: { key: string }): string[];
    };
  };
  store?: { grants: { get(scriptFile: string): Grants } };
  known?(script: Script): Script;
}

/** Finds the mistakes in scripts. It reads files, and neither runs nor writes any. */
export class Checker {
  private names?: { of: Script[]; byName: Map<string, Script[]> };
  private counted?: { of: Script[]; excess?: { first: Script; message: string } };
  private readonly workspace: WorkspaceInfo;

  constructor(private readonly parts: CheckerParts) {
    this.workspace = {
      root: parts.root,
      namesakesOf: (script) => this.namesakesOf(script),
      lockedRangesOf: (script) =>
        parts.installer.lockIn(parts.root).rangesFor({ key: script.file, serverName: script.server?.name }),
      lockedPeersOf: (script) => parts.installer.lockIn(parts.root).peersFor({ key: script.file }),
      grantsOf: (script) => tryOr(() => parts.store?.grants.get(stateKeyOf(script)), undefined),
      known: (script) => parts.known?.(script) ?? script,
      excessAt: (script) => this.excessAt(script),
      // A record that cannot be read counts as nothing installed. The next run says why.
      toolboxOf: (script) =>
        tryOr(() => parts.installer.installed({ ...script, key: script.file })?.folder, undefined),
    };
  }

  /** The findings for this text of a file; none where it is no script. Names are those that the catalog last saw. */
  checkText(given: string, text: string): Finding[] {
    const absolute = path.resolve(this.parts.root, given);
    const file = realPathOf(absolute) ?? absolute;
    if (file === this.parts.catalog.servers.file) return this.checkConfig(text);
    return text.length > LIMITS.sourceBytes
      ? this.oversized(file)
      : inspect(this.read(file, text), this.workspace);
  }

  /** The findings for a file, by its real path, as the user sees it: unsaved text counts. */
  checkFile(file: string, isNamed = false): Finding[] {
    const unsaved = this.parts.catalog.unsavedText(file);
    if (unsaved !== undefined) return this.checkText(file, unsaved);
    if (file === this.parts.catalog.servers.file) return this.checkConfig();
    const ifNamed = (code: RuleCode, message: string) =>
      isNamed ? [this.onWholeFile(file, code, message)] : [];
    if (!isSourceFile(file)) return ifNamed('not-a-script', NOT_A_SCRIPT);
    const { bytes, stats } = new FileSnapshot(file, LIMITS.sourceBytes);
    if (stats && stats.size > LIMITS.sourceBytes) return this.oversized(file, isNamed);
    if (!bytes) return ifNamed('syntax', 'The file cannot be read. Check its permissions.');
    const reading = this.read(file, decodeSource(bytes));
    if (reading.outlines.length + reading.scripts.length > 0) return inspect(reading, this.workspace);
    return ifNamed('not-a-script', NOT_A_SCRIPT);
  }

  /** Checks these files and folders, or else the whole workspace. Throws NOT_FOUND for a path that leads nowhere. */
  async check(paths: readonly string[] = [], signal?: AbortSignal): Promise<Finding[]> {
    const { catalog } = this.parts;
    const wanted = paths.length > 0 ? this.filesIn(paths) : undefined;
    // Each file is checked while the catalog has its tree. Only namesakes and the count must wait for the rest.
    const early = new Map<string, Finding[]>();
    const alone = { ...this.workspace, namesakesOf: () => [], excessAt: () => undefined };
    const scripts = await catalog.list((reading) => {
      if (!wanted || (reading.scripts.length > 0 && wanted.has(reading.file)))
        early.set(reading.file, inspect(reading, alone));
    });
    for (const script of scripts)
      if (this.scriptsNamed(script.name).length > 1 || this.excessAt(script)) early.delete(script.file);
    const files = wanted ?? new Map([...catalog.candidates().keys()].map((file) => [file, false]));
    const findings: Finding[] = [];
    for (const file of [...files.keys()].sort()) {
      if (signal?.aborted) throw cancelled();
      findings.push(...(early.get(file) ?? this.checkFile(file, files.get(file))));
      if (!early.has(file)) await nextTurn();
    }
    return findings;
  }

  /** Each file, and whether it was named outright. */
  private filesIn(paths: readonly string[]): Map<string, boolean> {
    const files = new Map<string, boolean>();
    const { servers } = this.parts.catalog;
    for (const given of paths) {
      const real = realPathOf(path.resolve(this.parts.root, given));
      if (!real) {
        const hint = 'Name files or folders, or nothing to check the whole workspace.';
        throw new ToolcribError('NOT_FOUND', `There is no file or folder ${given}.`, { hint });
      }
      if (!isFolder(real)) files.set(real, true);
      else
        for (const found of discover(real, isSourceFile, servers.filter))
          if (!files.has(found.real)) files.set(found.real, false);
      if (real === this.parts.root) files.set(servers.file, false);
    }
    return files;
  }

  private checkConfig(text?: string): Finding[] {
    return checkConfig(text, this.workspace, this.parts.catalog.servers.scripts());
  }

  private read(file: string, text: string): Reading {
    return this.parts.catalog.readingOf(file, text) ?? readSource(file, text);
  }

  /** The listed scripts of this name. */
  scriptsNamed(name: string): Script[] {
    const scripts = this.parts.catalog.current();
    if (this.names?.of !== scripts) {
      const byName = new Map<string, Script[]>();
      for (const script of scripts) {
        if (!byName.has(script.name)) byName.set(script.name, []);
        byName.get(script.name)!.push(script);
      }
      this.names = { of: scripts, byName };
    }
    return this.names.byName.get(name) ?? [];
  }

  /** Says that there are too many tools, for the first one past a client's limit only. */
  excessAt(script: Script): string | undefined {
    const scripts = this.parts.catalog.current();
    if (this.counted?.of !== scripts) {
      const tools = scripts.filter((one) => kindOf(one).forAgents && !one.error);
      const problem = countProblem(tools.length);
      this.counted = { of: scripts, excess: problem && { first: tools[problem.limit]!, ...problem } };
    }
    const { excess } = this.counted;
    return excess && scriptId(excess.first) === scriptId(script) ? excess.message : undefined;
  }

  /** A file that the catalog does not list takes no name from one that it does. */
  private namesakesOf(script: Script): Script[] {
    const others = this.scriptsNamed(script.name).filter(
      (other) =>
        scriptId(other) !== scriptId(script) && formatOf(other).yieldsName === formatOf(script).yieldsName,
    );
    return others.length > 0 && this.isListed(script.file) ? others : [];
  }

  private isListed(file: string): boolean {
    return this.parts.catalog.current().some((script) => script.file === file);
  }

  private oversized(file: string, isNamed = false): Finding[] {
    const { message, hint } = tooLarge(file);
    return isNamed || this.isListed(file) ? [this.onWholeFile(file, 'syntax', `${message} ${hint}`)] : [];
  }

  private onWholeFile(file: string, code: RuleCode, message: string): Finding {
    const range = { line: 1, column: 1, endLine: 1, endColumn: 1 };
    const shown = shownPath(file, this.parts.root);
    return { file: shown, ...range, severity: SEVERITY_OF[code], code, message, fixes: [] };
  }
}
