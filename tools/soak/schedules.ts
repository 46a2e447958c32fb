// Drains on a fake clock, in as many processes as there are cores.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const pathOf = (relative: string) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

/** Plays the seeds from `first` on, and gives whether all held. */
export async function playSchedules(first: number, count: number): Promise<boolean> {
  // Under tsx, which names every closure as it is made, a schedule would take far longer.
  const outfile = pathOf('.cache/soak/play.mjs');
  const entryPoints = [pathOf('packages/core/test/simulation/play.ts')];
  await build({ entryPoints, outfile, bundle: true, format: 'esm', packages: 'external' });

  const share = Math.ceil(count / availableParallelism());
  const exits: Promise<unknown[]>[] = [];
  for (let done = 0; done < count; done += share) {
    const seeds = [first + done, Math.min(share, count - done)].map(String);
    exits.push(once(spawn(process.execPath, [outfile, ...seeds], { stdio: 'inherit' }), 'exit'));
  }
  return (await Promise.all(exits)).every(([code]) => code === 0);
}
