import type { ControlPlane } from '@bellwether/testkit';

export interface Figure {
  what: string;
  value: number;
  unit: string;
  /** The target, if it has one. */
  atMost?: number;
}

/** What a benchmark works with. The control plane is its own, and keeps no audit log. */
export interface Bench {
  plane: ControlPlane;
  /** A count, cut down by `--scale`. Only the benchmarks of drains in a cluster ask. */
  sized: (count: number) => number;
  report: (figure: Figure) => void;
  /** Registers work for the end of the benchmark. The last registered runs first. */
  onCleanup: (cleanup: () => unknown) => void;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** A figure that could not be measured is NaN, which meets no target. */
export const isMissed = ({ value, atMost }: Figure): boolean =>
  atMost !== undefined && !(value <= atMost);

export function formatFigure(figure: Figure): string {
  const { what, value, unit, atMost } = figure;
  const shown = `${Number(value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0))} ${unit}`;
  const verdict = isMissed(figure) ? 'MISSED' : 'met';
  const target = atMost === undefined ? '' : `${verdict}: at most ${atMost}`;
  return `  ${what.padEnd(58)}${shown.padEnd(14)}${target}`.trimEnd();
}
