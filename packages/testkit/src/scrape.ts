import { LOOPBACK } from './loopback.ts';
import type { Program } from './program.ts';
import { waitFor } from './wait.ts';

/** The metrics of a program started with `--listen=127.0.0.1:0`, by name with labels. */
export async function scrape(program: Program): Promise<Record<string, number>> {
  const { port } = await waitFor('the metrics port', () =>
    program.logs().find(({ msg }) => msg === 'Serving health and metrics'),
  );
  const text = await (await fetch(`http://${LOOPBACK}:${Number(port)}/metrics`)).text();
  const samples = [...text.matchAll(/^([^#\n].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, series = '', value]) => [series, Number(value)]));
}
