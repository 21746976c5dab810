import { posix } from 'node:path';
import { absolutePath, type FileInfo, isMissing, type Workspace, workspaceRoot } from '@computerfs/client';
import {
  changeFiles,
  ensureCreated,
  makeParent,
  pathWord,
  refuseOtherOptions,
  removeFile,
} from '@computerfs/client/adapter';
import {
  type CopyOptions,
  DirectoryNotFoundError,
  type FileContent,
  type FileEntry,
  FileExistsError,
  FileNotFoundError,
  type FileStat,
  getMimeType,
  IsDirectoryError,
  type ListOptions,
  MastraFilesystem,
  type MastraFilesystemOptions,
  NotDirectoryError,
  type ProviderStatus,
  type ReadOptions,
  type RemoveOptions,
  StaleFileError,
  type WriteOptions,
} from '@mastra/core/workspace';
import { translate } from './errors.js';

/** An append goes as a script's input, in pieces that fit a request. */
const appendPiece = 8 << 20;

/** A workspace's files, for Mastra. Paths are as its scripts have them: a relative one starts at /workspace. */
export class ComputerfsFilesystem extends MastraFilesystem {
  readonly id: string;
  override readonly name = 'ComputerfsFilesystem';
  readonly provider = 'computerfs';
  status: ProviderStatus = 'pending';
  readonly #workspace: Workspace;

  constructor(workspace: Workspace, options: MastraFilesystemOptions = {}) {
    super({ ...options, name: 'ComputerfsFilesystem' });
    // Mastra's own filesystem takes more, and to pass over its readOnly would leave the files open.
    refuseOtherOptions('ComputerfsFilesystem', options, ['onInit', 'onDestroy', 'textExtensions']);
    this.id = `computerfs-filesystem-${workspace.name}`;
    this.#workspace = workspace;
  }

  /** Creates the workspace, so that an agent can list it before it has written. */
  override init(): Promise<void> {
    return ensureCreated(this.#workspace);
  }

  getInstructions(): string {
    return `The files are durable. Relative paths start at ${workspaceRoot}, and absolute ones are as commands see them.`;
  }

  async getCommandCwd(): Promise<string> {
    return workspaceRoot;
  }

  async readFile(path: string, { encoding }: ReadOptions = {}): Promise<string | Buffer> {
    const bytes = await translate(path, 'file', this.#workspace.readFileBuffer(path));
    return encoding ? bytes.toString(encoding) : bytes;
  }

  async writeFile(path: string, content: FileContent, options: WriteOptions = {}): Promise<void> {
    const { recursive = true, overwrite = true, expectedMtime } = options;
    if (!recursive) await this.#needDirectory(posix.dirname(path));
    const old = !overwrite || expectedMtime ? await this.#find(path) : undefined;
    if (old && !overwrite) throw new FileExistsError(path);
    if (old && expectedMtime && Date.parse(old.modified) !== expectedMtime.getTime()) {
      throw new StaleFileError(path, expectedMtime, new Date(old.modified));
    }
    await translate(path, 'file', this.#workspace.writeFile(path, content));
  }

  async appendFile(path: string, content: FileContent): Promise<void> {
    if ((await this.#find(path))?.type === 'directory') throw new IsDirectoryError(path);
    const bytes = Buffer.from(content);
    const script = `${makeParent(path)} && base64 -d >> ${pathWord(path)}`;
    for (let start = 0; start === 0 || start < bytes.length; start += appendPiece) {
      await changeFiles(this.#workspace, script, bytes.toString('base64', start, start + appendPiece));
    }
  }

  async deleteFile(path: string, { force = false }: RemoveOptions = {}): Promise<void> {
    if (force && !(await this.#find(path, { nofollow: true }))) return;
    await translate(path, 'file', removeFile(this.#workspace, path));
  }

  async copyFile(source: string, target: string, options: CopyOptions = {}): Promise<void> {
    const { type } = await translate(source, 'file', this.#workspace.stat(source));
    if (type === 'directory' && !options.recursive) throw new IsDirectoryError(source);
    await this.#transfer(type === 'directory' ? 'cp -RT' : 'cp -T', source, target, options);
  }

  async moveFile(source: string, target: string, options: CopyOptions = {}): Promise<void> {
    if (!(await this.#find(source, { nofollow: true }))) throw new FileNotFoundError(source);
    await this.#transfer('mv -T', source, target, options);
  }

  async mkdir(path: string, { recursive = true }: { recursive?: boolean } = {}): Promise<void> {
    const old = await this.#find(path);
    if (old?.type === 'directory') return;
    if (old) throw new FileExistsError(path);
    await translate(path, 'directory', this.#workspace.mkdir(path, { recursive }));
  }

  async rmdir(path: string, { recursive = false, force = false }: RemoveOptions = {}): Promise<void> {
    if (force && !(await this.#find(path))) return;
    await this.#needDirectory(path);
    await translate(path, 'directory', this.#workspace.rm(path, { recursive }));
  }

  /** A recursive list has names with slashes, and does not go through symlinks. */
  async readdir(path: string, options: ListOptions = {}): Promise<FileEntry[]> {
    await this.ensureReady();
    const { recursive = false, extension, maxDepth = Number.POSITIVE_INFINITY } = options;
    const endings = [extension ?? []].flat().map((ending) => (ending.startsWith('.') ? ending : `.${ending}`));
    const entries: FileEntry[] = [];
    const visit = async (prefix: string, depth: number) => {
      const directory = absolutePath(prefix, absolutePath(path));
      for (const info of await translate(path, 'directory', this.#workspace.readdir(directory))) {
        const name = prefix + info.name;
        const entry = await this.#describeEntry(`${directory}/${info.name}`, info);
        const wanted = endings.length === 0 || endings.some((ending) => name.endsWith(ending));
        if (wanted || entry.type === 'directory') entries.push({ ...entry, name });
        if (recursive && info.type === 'directory' && depth < maxDepth) await visit(`${name}/`, depth + 1);
      }
    };
    await visit('', 0);
    return entries;
  }

  async exists(path: string): Promise<boolean> {
    await this.ensureReady();
    return this.#workspace.exists(path);
  }

  /** The server does not say when a file was created, so createdAt is modifiedAt. */
  async stat(path: string): Promise<FileStat> {
    await this.ensureReady();
    const { name, type, size, modified } = await translate(path, 'file', this.#workspace.stat(path));
    const common = { name, path, createdAt: new Date(modified), modifiedAt: new Date(modified) };
    if (type === 'directory') return { ...common, type, size: 0 };
    return { ...common, type: 'file', size, mimeType: getMimeType(name) };
  }

  async #describeEntry(path: string, own: FileInfo): Promise<FileEntry> {
    const isSymlink = own.type === 'symlink';
    // A link that dangles or loops is listed as a file.
    const { type, size } = isSymlink ? await this.#workspace.stat(path).catch(() => own) : own;
    const entry: FileEntry = type === 'directory' ? { name: own.name, type } : { name: own.name, type: 'file', size };
    return isSymlink ? { ...entry, isSymlink } : entry;
  }

  #find(path: string, options?: { nofollow: boolean }): Promise<FileInfo | undefined> {
    const found = this.#workspace.stat(path, options).catch((error: unknown) => {
      if (isMissing(error)) return undefined;
      throw error;
    });
    return translate(path, 'file', found);
  }

  async #needDirectory(path: string): Promise<void> {
    await this.ensureReady();
    const info = await this.#find(path);
    if (!info) throw new DirectoryNotFoundError(path);
    if (info.type !== 'directory') throw new NotDirectoryError(path);
  }

  async #transfer(command: string, source: string, target: string, { overwrite = true }: CopyOptions): Promise<void> {
    if (!overwrite && (await this.#find(target, { nofollow: true }))) throw new FileExistsError(target);
    await changeFiles(this.#workspace, `${makeParent(target)} && ${command} ${pathWord(source)} ${pathWord(target)}`);
  }
}
