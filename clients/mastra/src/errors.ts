import { ComputerfsError } from '@computerfs/client';
import {
  DirectoryNotEmptyError,
  DirectoryNotFoundError,
  FileExistsError,
  FileNotFoundError,
  IsDirectoryError,
  NotDirectoryError,
  PermissionError,
} from '@mastra/core/workspace';

/** Turns the server's refusal into the error that Mastra's tools look for. kind is what should be at the path. */
export async function translate<T>(path: string, kind: 'file' | 'directory', answer: Promise<T>): Promise<T> {
  try {
    return await answer;
  } catch (error) {
    if (!(error instanceof ComputerfsError)) throw error;
    const translated = mastraError(path, kind, error);
    throw translated ? Object.assign(translated, { cause: error }) : error;
  }
}

function mastraError(path: string, kind: 'file' | 'directory', { code, status }: ComputerfsError): Error | undefined {
  switch (code) {
    case 'ENOENT':
      return kind === 'file' ? new FileNotFoundError(path) : new DirectoryNotFoundError(path);
    case 'EEXIST':
      return new FileExistsError(path);
    case 'EISDIR':
      return new IsDirectoryError(path);
    case 'ENOTDIR':
      return new NotDirectoryError(path);
    case 'ENOTEMPTY':
      return new DirectoryNotEmptyError(path);
    default:
      return status === 403 ? new PermissionError(path, 'access') : undefined;
  }
}
