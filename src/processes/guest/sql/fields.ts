import type { SqlValue } from '../../../model/sql';
import type { FieldDeclaration } from '../../../protocol/sql-guest';
import { toSqlValue } from '../../../protocol/sql-values';
import { fieldTypeIn, formatted, synchronous, type FieldType } from '../kinds/contracts';
import { failureIn, newScript, StatementError, type Scripts, type SqlScript } from './scripts';

interface Field {
  version: number;
  script: SqlScript;
  type?: FieldType;
}

/** The field types of the workspace. Their methods throw a StatementError. */
export class Fields {
  private fields = new Map<string, Field>();

  constructor(private readonly scripts: Scripts) {}

  get isActive(): boolean {
    return this.fields.size > 0;
  }

  declare(declared: FieldDeclaration[]): void {
    const before = [...this.fields.values()];
    this.fields = new Map(
      declared.map(({ name, key, version }) => [
        name.toLowerCase(),
        before.find((field) => field.version === version) ?? { version, script: newScript(key) },
      ]),
    );
  }

  /** The field type of a column that is declared so. `phone text` counts, since only that keeps digits as text. */
  nameIn(declaredType: string): string | undefined {
    const whole = declaredType.toLowerCase();
    return [whole, whole.split(/[\s(]/)[0]!].find((name) => this.fields.has(name));
  }

  format(name: string, values: SqlValue[]): Promise<string[]> {
    return this.use(name, (type) => values.map((value) => formatted(type, value)));
  }

  parse(name: string, text: string): Promise<SqlValue> {
    return this.use(name, (type) => toSqlValue(synchronous('parse', type.parse(text))));
  }

  private async use<T>(name: string, work: (type: FieldType) => T): Promise<T> {
    const field = this.fields.get(name)!;
    try {
      const { call } = await this.scripts.load(field.script);
      this.scripts.enter(field.script);
      return work((field.type ??= fieldTypeIn(call())));
    } catch (thrown) {
      throw thrown instanceof StatementError ? thrown : new StatementError(failureIn(field.script, thrown));
    } finally {
      this.scripts.leave();
    }
  }
}
