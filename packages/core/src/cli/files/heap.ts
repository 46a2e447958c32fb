// A parsed file is many times its size, so what may be read depends on the room that there is.
import { getHeapStatistics } from 'node:v8';

/** The limits stop growing here, so that a refusal stays quick. It is Node's usual heap. */
const amplyMiB = 2048;

export interface Heap {
  MiB: number;
  /** Follows a limit in a refusal. */
  advice: string;
}

export function heapOf(bytes = getHeapStatistics().heap_size_limit): Heap {
  // Rounded down to a power of two, which leaves out the young generation.
  const MiB = 2 ** Math.floor(Math.log2(bytes / 2 ** 20));
  if (MiB >= amplyMiB) return { MiB: amplyMiB, advice: '' };
  return {
    MiB,
    advice: ` for a heap of ${MiB} MiB, which --max-old-space-size in NODE_OPTIONS sets`,
  };
}
