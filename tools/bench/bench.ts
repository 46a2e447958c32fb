import { cpus, totalmem } from 'node:os';
import { startControlPlane } from '@bellwether/testkit';
import { provideWholeCluster } from '../setup/control-plane.js';
import { costOfNotice } from './nodes/cost.ts';
import { assess, coordinatorMemory, wave } from './nodes/wave.ts';
import { turns } from './nodes/turns.ts';
import { oneWindow } from './nodes/window.ts';
import { agedAgents, idleAgents, noticeToMark } from './nodes/agents.ts';
import { awsNames } from './aws-names.ts';
import { azureLists } from './azure-lists.ts';
import { boundClusters } from './bound-clusters.ts';
import { drain } from './nodes/drain.ts';
import { formatFigure, isMissed, type Bench, type Figure } from './figure.ts';
import { clouds } from './fleets.ts';
import { hugeFleet } from './huge-fleet.ts';
import { largeProject } from './nodes/large-project.ts';
import { spotBurst } from './nodes/queue.ts';
import { openStackNetworks } from './openstack-networks.ts';
import { scale } from './scale.ts';
import { unrelatedSecrets } from './secrets.ts';
import { takeover } from './takeover.ts';

const benchmarks = new Map<string, (bench: Bench) => Promise<void>>([
  ['notice-aws', (bench) => noticeToMark(bench, 'aws')],
  ['notice-azure', (bench) => noticeToMark(bench, 'azure')],
  ['idle', idleAgents],
  ['polls', (bench) => agedAgents(bench, 150_000)],
  ['day', agedAgents],
  ['large-project', largeProject],
  ['drain', drain],
  ['wave-100', (bench) => wave(bench, 100)],
  ['wave-200', (bench) => wave(bench, 200)],
  ['coordinator-memory', coordinatorMemory],
  ['cost-node', (bench) => costOfNotice(bench, 1)],
  ['cost-wave', (bench) => costOfNotice(bench, 10)],
  ['window-room', (bench) => oneWindow(bench, { hasRoom: true })],
  ['window-full', (bench) => oneWindow(bench, { hasRoom: false })],
  ['turns', turns],
  ['assess', assess],
  ...clouds.map((cloud) => [`scale-${cloud}`, (bench: Bench) => scale(bench, cloud)] as const),
  ['names-aws', awsNames],
  ['networks-openstack', openStackNetworks],
  ['bound-clusters', boundClusters],
  ['huge-fleet', hugeFleet],
  ['queue', spotBurst],
  ['azure-lists', azureLists],
  ['secrets', unrelatedSecrets],
  ['takeover', takeover],
]);

/** They take up to an hour each. */
const onlyByName = ['day', 'huge-fleet'];

const needsControllers = /^(cost|window)-/;

/** Runs those whose names start with one of `names`, or all. A missed target is a result, not an error. */
export async function runBenchmarks(names: readonly string[], share = 1): Promise<number> {
  const all = [...benchmarks.keys()];
  const unknown = names.find((name) => !all.some((known) => known.startsWith(name)));
  if (unknown !== undefined) {
    console.error(
      `There is no benchmark ${JSON.stringify(unknown)}. Choose from ${all.join(', ')}.`,
    );
    return 2;
  }
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`\nNode ${process.version}, ${cpus().length} × ${cpus()[0]?.model ?? ''}, ${memory}`);

  if (share !== 1) console.log(`At --scale ${share}, a target that is met proves nothing.`);
  const sized = (count: number) => Math.ceil(count * share);

  const figures: Figure[] = [];
  const report = (figure: Figure) => {
    figures.push(figure);
    console.log(formatFigure(figure));
  };
  for (const [name, run] of benchmarks) {
    const isNamed = names.some((wanted) => name.startsWith(wanted));
    if (names.length > 0 ? !isNamed : onlyByName.includes(name)) continue;
    console.log(`\n${name}`);
    const controllers = needsControllers.test(name);
    if (controllers) await provideWholeCluster();
    const plane = await startControlPlane({ audit: false, controllers });
    const cleanups: (() => unknown)[] = [plane.stop];
    try {
      await run({ plane, sized, report, onCleanup: (cleanup) => cleanups.unshift(cleanup) });
    } finally {
      for (const cleanup of cleanups) await cleanup();
    }
  }
  const targets = figures.filter(({ atMost }) => atMost !== undefined).length;
  console.log(`\n${targets - figures.filter(isMissed).length} of ${targets} targets met.`);
  return 0;
}
