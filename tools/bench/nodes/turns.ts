import { drainOf, nodeSchema, planTurns, podSchema, weeklyWindow } from '@bellwether/core/internal';
import { median, type Bench } from '../figure.ts';

const NODES = 1000;
const PODS_PER_NODE = 30;
const RUNS = 21;
const DAY_MS = 86_400_000;

function waitingNode(index: number, now: number) {
  const metadata = { name: `node-${index}`, uid: String(index), resourceVersion: '1' };
  const labels = { zone: `zone-${index % 3}` };
  const node = nodeSchema.parse({ metadata: { ...metadata, labels } });
  const deadline = now + (1 + (index % 14)) * DAY_MS;
  const notice = {
    ...{ owner: 'cloud', source: 'cloud', id: 'reboot', type: 'Reboot', description: '' },
    ...({ kind: 'maintenance', action: 'drain' } as const),
    ...{ deadline, actionAt: deadline - 3_600_000, since: now - DAY_MS, expires: deadline },
  };
  const drain = drainOf(node, [notice], now);
  const left = Array.from({ length: PODS_PER_NODE }, () => podSchema.parse({ metadata, spec: {} }));
  return drain ? [{ drain, left }] : [];
}

/** Who goes next, with a window, a limit for each zone, and dates over two weeks. */
export function turns({ report }: Bench): Promise<void> {
  const now = Date.now();
  const waiting = Array.from({ length: NODES }, (_, index) => waitingNode(index, now)).flat();
  const queue = { waiting, holders: [], obstacle: undefined, pause: undefined, nodeCount: NODES };
  const settings = {
    maxDraining: { percent: 10 },
    maxDrainingPer: [{ label: 'zone', count: 5 }],
    window: [weeklyWindow.parse('Mon-Fri 01:00-05:00 Europe/Berlin')],
  };
  const times = Array.from({ length: RUNS }, () => {
    const startedAt = performance.now();
    planTurns(queue, settings, now);
    return performance.now() - startedAt;
  });
  const what = `Turns for ${waiting.length} waiting nodes, median of ${RUNS}`;
  report({ what, value: median(times), unit: 'ms', atMost: 50 });
  return Promise.resolve();
}
