import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** The root of the repository. */
export const root = join(import.meta.dirname, '../../..');

type Stage = Record<'url' | 'git' | 'control' | 'chromium' | 'logs', string>;

/** Where the sandbox is, once it runs. */
export const stage = () => JSON.parse(process.env.KEDGE_STAGE ?? 'null') as Stage | null;

/** Starts the sandbox, and returns what ends it. It also ends when this process does, however that ends. */
export default async function start() {
  const child = spawn('go', ['run', './internal/sandbox/stage'], { cwd: root, stdio: ['pipe', 'pipe', 'inherit'] });
  const exit = once(child, 'exit') as Promise<[number | null]>;
  const first = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (first.done) throw new Error('The sandbox did not start.');
  process.env.KEDGE_STAGE = first.value;
  return async () => {
    const filter = (path: string) => path === stage()!.logs || path.endsWith('.log');
    await cp(stage()!.logs, join(root, 'web/test-results/logs'), { recursive: true, filter });
    child.stdin.end();
    if ((await exit)[0] !== 0) throw new Error('The sandbox failed. Its logs are in web/test-results/logs.');
  };
}
