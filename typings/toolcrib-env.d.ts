/* eslint-disable @typescript-eslint/no-explicit-any, @typescript-eslint/no-empty-object-type */

/** Loads a declared package, a built-in or a file, CommonJS or ESM. The result is the default export and has the named ones too. */
declare const loadModule: Toolcrib.LoadModule;
/** Another name for `loadModule`. */
declare const importModule: Toolcrib.LoadModule;
/** Another name for `loadModule`. */
declare const importx: Toolcrib.LoadModule;
/** The database that a row action was started on, or that an event happened in. */
declare const eidos: Toolcrib.Eidos;
/** In a trigger: calls a tool of the workspace, with no more than both are granted. */
declare const callTool: Toolcrib.Api['callTool'];

declare namespace Toolcrib {
  /** Each known module's type, by its specifier. */
  interface Modules {}
  /** Each known tool's input, by its name. */
  interface Inputs {}

  /** The input of the tool with this name, after its schema's defaults are applied. */
  type Params<Name extends string> = Name extends keyof Inputs ? Inputs[Name] : any;

  /** A module that is not installed yet is `any`. */
  type Loaded<Module> = { is: 0 } extends { is: 1 & Module }
    ? any
    : Module extends { default: infer Main }
      ? Main extends object
        ? Main & Module
        : Module
      : Module & { default: Module };

  interface LoadModule {
    <Name extends keyof Modules>(specifier: Name): Promise<Loaded<Modules[Name]>>;
    <Module = any>(specifier: string): Promise<Module>;
  }

  interface Context {
    /** Aborts when the call is cancelled or runs out of time. */
    readonly signal: AbortSignal;
    /** Tells the caller how far the work has come. */
    onProgress(progress: string | { step?: number; total?: number; message?: string }): void;
  }

  /** The `context` of a tool that has no `this.api`. Each service is on it, and on its `api` too. */
  interface ToolContext extends Context, Omit<Api, 'bridge'> {
    api: Omit<Api, 'bridge'>;
  }

  interface Api {
    /** Streams to the caller, as `console` does. */
    logger: Logger;
    /** This script's variables: the user's values, then the defaults of its `environment` schema. */
    environment: Environment;
    /** JSON values that last from call to call, up to 10 MiB. */
    storage: Storage;
    /** The operations of `getBridges()`. */
    bridge: Bridge;
    /** Another name for `loadModule`. */
    importx: LoadModule;
    moduleImport: { import: LoadModule };
    /** The version of PromptX's script API that this one follows. */
    getVersion(): string;
    /** Starts a program, which needs the `run` grant. A program that fails gives a result, not an error. */
    execute(command: string, args?: string[], options?: ExecuteOptions): Promise<ExecuteResult>;
    /** Calls another script of the workspace, with no more than both are granted. */
    callTool<Result = any>(name: string, params?: unknown): Promise<Result>;
    /** `sandboxPath` is the script's own writable folder. */
    getInfo(): { id: string; sandboxPath: string; runtime: { node: string; platform: string; arch: string } };
  }

  interface Logger {
    trace(...values: unknown[]): void;
    debug(...values: unknown[]): void;
    info(...values: unknown[]): void;
    log(...values: unknown[]): void;
    warn(...values: unknown[]): void;
    error(...values: unknown[]): void;
    fatal(...values: unknown[]): void;
    /** A file in the script's own folder that gets this logger's lines, from this call on. */
    getLogPath(): string;
  }

  interface Environment {
    get(name: string): string | undefined;
    getAll(): Record<string, string>;
    has(name: string): boolean;
    set(name: string, value: unknown): Promise<void>;
    setAll(values: Record<string, unknown>): Promise<void>;
    /** Resolves to whether it was set. */
    delete(name: string): Promise<boolean>;
    clear(): Promise<void>;
    /** Takes in what was changed elsewhere since the call began. */
    reload(): Promise<void>;
  }

  interface Storage {
    getItem<Value = any>(key: string): Value | null;
    setItem(key: string, value: unknown): void;
    removeItem(key: string): boolean;
    hasItem(key: string): boolean;
    clear(): void;
    key(index: number): string | null;
    keys(): string[];
    getAll(): Record<string, any>;
    /** In bytes. */
    getSize(): number;
    /** A JSON file of the items, which is kept up to date. It is only for reading. */
    getStoragePath(): string;
    readonly length: number;
  }

  interface Bridge {
    /** Calls the operation's `real` function, or its `mock` in a dry run. */
    execute<Result = any>(operation: string, args?: unknown): Promise<Result>;
    isDryRun(): boolean;
    getMode(): 'execute' | 'dryrun';
    /** Holds until the call ends. A dry run stays one. */
    setMode(mode: 'execute' | 'dryrun'): void;
    /** Calls one `mock`. */
    dryRun(operation: string, args?: unknown): Promise<MockResult>;
    /** Calls every `mock`, with the arguments that the tool's `getMockArgs(operation)` gives. */
    dryRunAll(): Promise<{
      summary: Record<'total' | 'success' | 'failed', number>;
      results: Record<string, MockResult>;
    }>;
    getBridgeOperations(): { operation: string; hasReal: boolean; hasMock: boolean }[];
  }

  interface MockResult {
    success: boolean;
    operation: string;
    result?: any;
    error?: { code: string; message: string };
  }

  interface ExecuteOptions {
    cwd?: string;
    /** Added to the script's own environment. */
    env?: Record<string, string>;
    /** In milliseconds: 30,000 by default, 0 for none. */
    timeout?: number;
    shell?: boolean | string;
    input?: string | Uint8Array;
  }

  interface ExecuteResult {
    success: boolean;
    exitCode: number | null;
    stdout: string;
    stderr: string;
  }

  /** What a PromptX tool finds on `this`. */
  interface ToolMembers {
    api: Api;
    __toolDir: string;
    __toolName: string;
  }

  /** A PromptX tool. */
  type Tool<Input = any> = {
    execute(params: Input, context: Context): unknown;
    validate?(params: Input): unknown;
    [member: string]: any;
  } & ThisType<ToolMembers & Record<string, any>>;

  type Schema = Readonly<Record<string, unknown>>;

  /** The `meta` of an Eidos script. */
  type Meta = {
    funcName: string;
    dependencies?: Readonly<Record<string, string>> | readonly string[];
    environment?: Schema;
    permissions?: { [Kind in 'read' | 'write' | 'net' | 'build']?: readonly string[] } & { run?: boolean };
  } & (
    | { type: 'tool'; tool: Naming & { inputJSONSchema?: Schema; outputJSONSchema?: Schema } }
    | { type: 'action'; action: Naming }
    | { type: 'tableAction'; tableAction: Naming }
    | { type: 'udf'; udf: Naming & { deterministic?: boolean; aggregate?: boolean } }
    | { type: 'validator'; validator: Naming & { table: string; database?: string } }
    | { type: 'event'; event: Naming & { table: string; database?: string; on?: readonly Operation[] } }
    | { type: 'field'; field: Naming }
    | { type: 'trigger'; trigger: Naming & ({ cron: string } | { files: string }) }
  );

  interface Naming {
    name: string;
    description?: string;
  }

  type Row = Record<string, any>;
  type RowId = string | number | bigint;

  interface ActionContext {
    /** The table's name. */
    tableId: string;
    /** The notebook cell, or `default`. */
    viewId: string;
    /** The `_id` column, else a one-column primary key, else the rowid. */
    rowId: any;
  }

  type Operation = 'insert' | 'update' | 'delete';

  /** What the function of a UDF with `aggregate: true` returns, for each group. */
  interface Aggregate {
    step(...values: any[]): void;
    result(): unknown;
  }

  interface ValidatorContext {
    op: 'insert' | 'update';
    /** The row as it was. Null for an insert. */
    old: Row | null;
  }

  /** What a validator returns: true, a message, or a message for each column at fault. */
  type Verdict = boolean | string | Record<string, string | undefined>;

  /** What an event handler gets. */
  type RowEvent<Shape = Row> = { table: string } & (
    | { op: 'insert'; row: Shape; old: null }
    | { op: 'update'; row: Shape; old: Shape }
    | { op: 'delete'; row: null; old: Shape }
  );

  /** What the function of a field type returns. Neither is called for NULL. */
  interface FieldType<Stored = any> {
    parse(text: string): Stored | null;
    format(value: Stored): string;
  }

  /** A schedule gives `at`. A glob gives `file` and `change`. */
  interface TriggerEvent {
    /** In ISO 8601. */
    at: string;
    /** From the workspace's folder, with `/` between its parts. */
    file: string;
    change: 'add' | 'change' | 'delete';
  }

  interface TriggerContext extends Context {
    callTool: Api['callTool'];
  }

  interface Eidos {
    currentSpace: Space;
    /** Another name for `currentSpace`. */
    space: Space;
  }

  interface Space {
    table<Shape extends Row = Row>(name: string): Table<Shape>;
    /** Shows a message to whoever started the action. */
    notify(message: string | { title?: string; description?: string }): void;
  }

  type Comparison = {
    [Test in 'equals' | 'not' | 'lt' | 'lte' | 'gt' | 'gte']?: unknown;
  } & { [Test in 'in' | 'notIn']?: readonly unknown[] } & {
    [Test in 'contains' | 'startsWith' | 'endsWith']?: string;
  };

  /** Each column has a value or a comparison. */
  interface Where {
    AND?: Where | Where[];
    OR?: Where[];
    NOT?: Where | Where[];
    [column: string]:
      | Comparison
      | Where
      | Where[]
      | string
      | number
      | bigint
      | boolean
      | Date
      | Uint8Array
      | null
      | undefined;
  }

  type Selection = Record<string, boolean> | readonly string[];

  interface Query {
    where?: Where;
    orderBy?: Record<string, 'asc' | 'desc'> | Record<string, 'asc' | 'desc'>[];
    skip?: number;
    take?: number;
    select?: Selection;
  }

  interface Table<Shape = Row> {
    /** The same table, addressed by row id. */
    rows: Rows<Shape>;
    create(args: { data: Partial<Shape>; select?: Selection }): Promise<Shape>;
    createMany(args: { data: Partial<Shape>[]; skipDuplicates?: boolean }): Promise<{ count: number }>;
    findUnique(query: { where: Where; select?: Selection }): Promise<Shape | null>;
    findFirst(query?: Query): Promise<Shape | null>;
    findMany(query?: Query): Promise<Shape[]>;
    count(query?: Query): Promise<number>;
    update(args: { where: Where; data: Partial<Shape>; select?: Selection }): Promise<Shape>;
    updateMany(args: { where?: Where; data: Partial<Shape> }): Promise<{ count: number }>;
    delete(args: { where: Where; select?: Selection }): Promise<Shape>;
    deleteMany(args?: { where?: Where }): Promise<{ count: number }>;
  }

  interface Rows<Shape = Row> {
    get(id: RowId): Promise<Shape | null>;
    query(
      filter?: Where,
      options?: { limit?: number; offset?: number; select?: Selection },
    ): Promise<Shape[]>;
    findMany(query?: Query): Promise<Shape[]>;
    count(query?: Query): Promise<number>;
    create(data: Partial<Shape>): Promise<Shape>;
    batchCreate(data: Partial<Shape>[]): Promise<Shape[]>;
    update(id: RowId, data: Partial<Shape>): Promise<Shape>;
    delete(id: RowId): Promise<boolean>;
    batchDelete(ids: RowId[]): Promise<boolean>;
  }
}
