// What a process uses, as Linux tells it.
import { readFileSync } from 'node:fs';
import type { Program } from '@bellwether/testkit';

/** USER_HZ, which is 100 on every architecture that Node runs on. */
const MS_PER_TICK = 10;

export function memoryMiB({ pid }: { pid: number }): { resident: number; peak: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name: string) => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
  return { resident: field('VmRSS'), peak: field('VmHWM') };
}

/** User and system time of all its threads. */
export function cpuMs({ pid }: { pid: number }): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

export function leaseLosses(program: Program): number {
  return program.logs().filter(({ msg }) => msg === 'Lost the Lease; standing by').length;
}
