// V8 reads these flags each time it decides, so they work after its start, unlike those that size
// the heap or its threads.
import { setFlagsFromString } from 'node:v8';

/** Garbage is collected sooner, instead of the heap growing. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--optimize-for-size');
}

/** On a machine with much memory, V8 lets the heap grow to four times what is live. */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=50');
}

/** The optimising compilers take megabytes, and save little in a program that mostly waits. */
export function stopOptimising(): void {
  setFlagsFromString('--no-turbofan');
  setFlagsFromString('--no-maglev');
}
