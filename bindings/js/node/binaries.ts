import { existsSync } from 'node:fs';
import path from 'node:path';

/** The package's own folder of code. */
export const DIST = path.dirname(__dirname);

/** The path of the addon or of the command. Throws where the package has none for this platform. */
export function binary(name: string, description: string): string {
  const platform = `${process.platform}-${process.arch}`;
  const file = path.join(DIST, platform, name);
  if (existsSync(file)) return file;
  const cure =
    process.platform === 'linux'
      ? 'install kernelc from its git URL, which builds one'
      : 'kernelc runs on a GPU only under Linux, so use that or WSL';
  throw new Error(`this package has no ${description} for ${platform}; ${cure}`);
}
