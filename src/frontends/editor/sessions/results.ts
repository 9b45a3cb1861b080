import * as vscode from 'vscode';

export const RESULT_SCHEME = 'toolcrib-session-result';
const KEPT = 20;

const neverFires = (): vscode.Disposable => ({ dispose() {} });

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}

/** The latest results and screenshots, as read-only files in memory. */
export class Results implements vscode.FileSystemProvider {
  private readonly files = new Map<string, Uint8Array>();
  private count = 0;

  readonly onDidChangeFile = neverFires;
  readonly watch = neverFires;
  readonly readDirectory = refuse;
  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  async show(name: string, bytes: Uint8Array): Promise<void> {
    const path = `/${++this.count}/${name.replace(/[\\/]/g, '-')}`;
    this.files.set(path, bytes);
    if (this.files.size > KEPT) this.files.delete(this.files.keys().next().value!);
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.from({ scheme: RESULT_SCHEME, path }), {
      preview: true,
    });
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    return { type: vscode.FileType.File, size: this.readFile(uri).length, ctime: 0, mtime: 0 };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const bytes = this.files.get(uri.path);
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }
}
