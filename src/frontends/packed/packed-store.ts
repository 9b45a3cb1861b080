import fs from 'node:fs';
import path from 'node:path';
import { absolutePath, resolveGrants } from '../../access/grant-rules';
import { messageOf } from '../../base/errors';
import { isInside } from '../../base/paths';
import { NO_GRANTS, uniteGrants, type Grants, type StoredGrants } from '../../model/grants';
import { environmentName, type PackedUnit } from '../../share/pack/index-file';
import { makeFolder } from '../../store/disk';
import { VARIABLES, type Variables } from '../../store/formats';
import { Store, type PerScript } from '../../store/store';

/** A client leaves the placeholder, or empty text, where the user has not filled in a setting. */
const isSet = (value: string | undefined): value is string =>
  !!value && !/^\$\{user_config\.\w+\}$/.test(value);

/** A home in which a tool's grants are those that it declared, whatever is stored, and its variables are the process's. */
export class PackedStore extends Store {
  override readonly grants: PerScript<StoredGrants> = {
    get: (key) => this.grantsOf(this.unitOf(key)),
    update: () => Promise.reject(new Error("A pack's permissions cannot be changed.")),
  };
  private readonly stored = this.perScript('variables.json', VARIABLES);
  override readonly variables: PerScript<Variables> = {
    get: (key) => ({ ...this.stored.get(key), ...this.givenTo(this.unitOf(key)) }),
    update: (key, change) => this.stored.update(key, change),
  };
  private readonly resolved = new Map<PackedUnit, Grants>();

  constructor(
    home: string,
    private readonly root: string,
    private readonly unitOf: (stateKey: string) => PackedUnit | undefined,
    onWarning: (message: string) => void,
  ) {
    super(home, onWarning);
  }

  private givenTo(unit: PackedUnit | undefined): Variables {
    const values = (unit?.variables ?? []).map((name) => [name, process.env[environmentName(name)]] as const);
    return Object.fromEntries(values.filter((entry): entry is [string, string] => isSet(entry[1])));
  }

  private grantsOf(unit: PackedUnit | undefined): Grants {
    if (!unit) return NO_GRANTS;
    if (!this.resolved.has(unit)) {
      const { read = [], write = [], net = [], run } = unit.permissions;
      const each = [
        ...read.map((one) => ({ read: [one] })),
        ...write.map((one) => ({ write: [one] })),
        ...net.map((one) => ({ net: [one] })),
        { run },
      ];
      this.resolved.set(unit, each.map((grant) => this.resolve(unit, grant)).reduce(uniteGrants, NO_GRANTS));
    }
    return this.resolved.get(unit)!;
  }

  /** One that cannot be given on this machine is left out, and the others still hold. */
  private resolve({ tools }: PackedUnit, grant: Partial<Grants>): Grants {
    try {
      // An archive holds no empty folder, and only what exists can be granted.
      for (const file of (grant.write ?? []).map((given) => absolutePath(given, this.root))) {
        if (!isInside(file, this.root) || fs.existsSync(file)) continue;
        makeFolder(path.extname(file) ? path.dirname(file) : file);
        if (path.extname(file)) fs.writeFileSync(file, '');
      }
      return resolveGrants(grant, { root: this.root, home: this.home });
    } catch (error) {
      this.onWarning?.(`${tools.join(', ')}: ${messageOf(error)}`);
      return NO_GRANTS;
    }
  }
}
