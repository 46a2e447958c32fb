import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@bellwether/testkit';
import { SeededRandom } from './random.ts';
import { faults, churn, type Round } from './faults.ts';
import { judgeLoad } from './load.ts';
import { followMemory } from './memory.ts';
import { playSchedules } from './schedules.ts';
import { Verifier } from './verifier.ts';
import { startEnvironment, type Environment } from './environment.ts';

const FAULTS_PER_ROUND = 25;
/** No limit on speed: only what never comes right is a violation. */
const AGREE_WITHIN_MS = 300_000;

export interface SoakOptions {
  seed: number;
  /** It runs until it has had this many faults, and this long. */
  faults: number;
  minutes: number;
  /** So many drains are first played on a fake clock. */
  schedules: number;
}

/** Shuffled batches, one after another, so that every kind of fault comes in each. */
function* faultSequence(random: SeededRandom) {
  const batch = Object.entries(faults).flatMap((entry) =>
    Array.from({ length: entry[1].weight }, () => entry),
  );
  for (;;) yield* random.shuffle(batch);
}

export async function soak(options: SoakOptions): Promise<number> {
  if (!(await playSchedules(options.seed, options.schedules))) return 1;
  return options.faults + options.minutes > 0 ? soakPrograms(options) : 0;
}

async function soakPrograms(options: SoakOptions): Promise<number> {
  const violations: string[] = [];
  const violation = (what: string) => {
    violations.push(what);
    console.log(`VIOLATION ${what}`);
  };
  const environment = await startEnvironment(violation);
  const verifier = new Verifier(environment, violation);
  const random = new SeededRandom(options.seed);
  const sequence = faultSequence(random);
  const injected = new Map<string, number>();
  const memory = followMemory(environment.replicas.filter(({ spec }) => spec.spared));

  try {
    await verifier.watch();
    await agree(environment, verifier, violation);
    await judgeLoad(environment, violation);
    await agree(environment, verifier, violation);
    const startedAt = performance.now();
    const minutes = () => (performance.now() - startedAt) / 60_000;
    let count = 0;
    while (violations.length === 0 && (count < options.faults || minutes() < options.minutes)) {
      const clearing: Promise<unknown>[] = [];
      const clearAfter: Round['clearAfter'] = (ms, clear) => clearing.push(sleep(ms).then(clear));
      const round = { environment, verifier, random, clearAfter, noticed: new Set<string>() };
      environment.pool.openWindow();
      await environment.scaleIns.begin();
      for (const end = count + FAULTS_PER_ROUND; count < end; count++) {
        const [name, { inject }] = sequence.next().value as [string, (typeof faults)[string]];
        injected.set(name, (injected.get(name) ?? 0) + 1);
        churn(round);
        await inject(round);
        await sleep(random.below(200));
      }
      await Promise.all(clearing);
      const seconds = await agree(environment, verifier, violation);
      console.log(
        `${minutes().toFixed(1)} min, ${count} faults; all agreed ${seconds} s after the last fault ended`,
      );
    }

    console.log(
      `\nSeed ${options.seed}: ${count} faults, ${verifier.turns} turns, ${environment.scaleIns.completed} hooks, and ${verifier.versions} versions judged.`,
    );
    for (const [name, times] of [...injected].sort())
      console.log(`${String(times).padStart(6)}  ${name}`);
    await memory.judge(violation);
  } finally {
    memory.stop();
    verifier.stop();
    await environment.stop();
  }
  console.log(`\n${violations.length} violations.`);
  return violations.length > 0 ? 1 : 0;
}

/** Waits until every status and Node tells the truth. From then on, old causes excuse nothing. */
async function agree(
  environment: Environment,
  verifier: Verifier,
  violation: (what: string) => void,
) {
  const startedAt = performance.now();
  const agrees = () => verifier.disagreements().length === 0;
  // A status may agree by chance while a probe of the old state is still under way.
  const agreesSteadily = async () => {
    const versions = verifier.versions;
    return agrees() && (await sleep(2500).then(() => verifier.versions === versions));
  };
  await waitFor('agreement', agreesSteadily, { timeoutMs: AGREE_WITHIN_MS }).catch(() => {
    const differences = verifier.disagreements();
    for (const what of differences.length > 0 ? differences : ['writes never cease'])
      violation(what);
  });
  for (const tenant of environment.tenants) tenant.hasHadCause = tenant.needsPerson;
  for (const machine of environment.machines) machine.hasHadNotice = machine.hasNotice;
  return Math.round((performance.now() - startedAt) / 1000);
}
