import { setTimeout as sleep } from 'node:timers/promises';
import type { ContractFault } from '@bellwether/testkit/contract';
import * as z from 'zod';
import type { Obstacle } from './admission.ts';
import { loadFaults } from './load.ts';
import type { SeededRandom } from './random.ts';
import type { Replica } from './replica.ts';
import type { Twist } from './scale-ins.ts';
import type { Verifier } from './verifier.ts';
import { adapters, type Environment } from './environment.ts';

/** Longer than a Lease lasts. */
const FREEZE_MS = 18_000;

export interface Round {
  environment: Environment;
  verifier: Verifier;
  random: SeededRandom;
  /** Ends a fault after a time. The round waits for it. */
  clearAfter: (delayMs: number, clear: () => unknown) => void;
  /** The machines that were given a notice in this round, which must stand until it is seen. */
  noticed: Set<string>;
}

export interface Fault {
  /** How many of it there are in a batch. */
  weight: number;
  inject: (round: Round) => unknown;
}

const wireFaults: Record<string, ContractFault> = {
  hangs: { kind: 'hang' },
  resets: { kind: 'reset' },
  throttles: { kind: 'status', status: 429, retryAfter: 2 },
  'answers 503': { kind: 'status', status: 503 },
  'sends garbage': { kind: 'garbage' },
  'sends a truncated reply': { kind: 'truncated' },
  'sends a huge reply': { kind: 'huge' },
  'pages for ever': { kind: 'endlessPaging' },
};

const states = ['ready', 'ready', 'absent', 'pending', 'changing', 'degraded'] as const;

/** What the cloud and its users do in the ordinary way, between faults. */
export function churn({ environment, random, noticed }: Round): void {
  random.pick(environment.tenants).put(random.pick(states));
  const machine = random.pick(environment.machines);
  if (random.below(3) > 0 || noticed.has(machine.nodeName)) return;
  machine.hasNotice = !machine.hasNotice;
  machine.hasHadNotice = true;
  if (machine.hasNotice) noticed.add(machine.nodeName);
  machine.setNotice(machine.hasNotice);
}

/** Changes every resource of one cloud, and gives its leader once the writes have begun. */
async function leaderInMidWrite({ environment, verifier, random }: Round) {
  const [app, adapter] = random.pick(Object.entries(adapters));
  for (const tenant of environment.tenants)
    if (tenant.adapter === adapter) tenant.put(random.pick(states));
  const written = new Promise<void>((resolve) => {
    verifier.onCheckWrite = (kind) => kind === adapter.kind && resolve();
  });
  await Promise.race([written, sleep(3000)]);
  return leaderOf(environment, `controller ${app}-a`);
}

/** Gives the coordinator's leader once it has granted a turn, with scale-ins under way. */
async function coordinatorInMidWindow({ environment, verifier }: Round) {
  environment.pool.openWindow();
  await environment.scaleIns.begin();
  const granted = new Promise<void>((resolve) => (verifier.onTurn = resolve));
  await Promise.race([granted, sleep(6000)]);
  return leaderOf(environment, 'coordinator');
}

/** In the gap between two leaders, it gives a standby. */
function leaderOf({ replicas }: Environment, name: string) {
  const candidates = replicas.filter(({ spec }) => spec.name === name);
  return candidates.find(({ isLeading }) => isLeading) ?? candidates[0];
}

function anyLeader({ environment, random }: Round) {
  const { spec } = random.pick(environment.replicas.filter(({ spec }) => !spec.spared));
  return leaderOf(environment, spec.name);
}

async function compactEtcd({ environment: { plane } }: Round) {
  const post = async (path: string, body: object) => {
    const reply = await fetch(plane.etcdUrl + path, { method: 'POST', body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`etcd answered ${path} with ${await reply.text()}`);
    return z.object({ header: z.object({ revision: z.string() }) }).parse(await reply.json());
  };
  // A write gives a revision that has not been compacted yet.
  const { header } = await post('/v3/kv/put', { key: btoa('soak'), value: btoa('soak') });
  await post('/v3/kv/compaction', header);
}

const onTenant = (
  weight: number,
  inject: (tenant: Environment['tenants'][number], round: Round) => unknown,
): Fault => ({
  weight,
  inject: (round) => inject(round.random.pick(round.environment.tenants), round),
});

const freeze = (choose: (round: Round) => Promise<Replica | undefined>): Fault => ({
  weight: 1,
  async inject(round) {
    const program = (await choose(round))?.program;
    program?.kill('SIGSTOP');
    round.clearAfter(FREEZE_MS, () => program?.kill('SIGCONT'));
  },
});

const clouds = Object.entries(wireFaults).flatMap(([name, fault]): [string, Fault][] => [
  [
    `a cloud ${name}`,
    onTenant(4, ({ account }, { random, clearAfter }) => {
      const fail = random.below(4) === 0 ? account.failSignIns : account.failReads;
      clearAfter(1000 + random.below(6000), fail(fault));
      if (fail === account.failSignIns) account.revokeTokens();
    }),
  ],
  [
    `a notice source ${name}`,
    {
      weight: 2,
      inject: ({ environment, random, clearAfter }) =>
        clearAfter(1000 + random.below(4000), random.pick(environment.machines).fail(fault)),
    },
  ],
]);

const load = Object.entries(loadFaults).map(([name, { begin }]): [string, Fault] => [
  name,
  onTenant(2, (tenant, { environment, random, clearAfter }) =>
    clearAfter(1000 + random.below(6000), begin(tenant, environment)),
  ),
]);

const scaleIn = (twist: Twist): Fault => ({
  weight: 1,
  inject: ({ environment }) => environment.scaleIns.add(twist),
});

const inTheWay = (obstacle: Obstacle): Fault => ({
  weight: 1,
  async inject({ environment, random, clearAfter }) {
    const clear = await environment.obstruct(obstacle);
    environment.pool.openWindow();
    await environment.scaleIns.begin();
    clearAfter(5000 + random.below(7000), clear);
  },
});

const drains: Record<string, Fault> = {
  'a leaving node is unreachable': scaleIn('unreachable'),
  'a pod comes back to a leaving node': scaleIn('podReturns'),
  'a second owner has a notice': scaleIn('secondOwner'),
  'someone uncordons a leaving node': scaleIn('uncordon'),
  'many nodes leave at once': {
    weight: 1,
    inject: (round) => round.environment.scaleIns.begin(15),
  },
  'an eviction webhook hangs': inTheWay({
    operation: 'CREATE',
    resource: 'pods/eviction',
    when: 'true',
    timeoutSeconds: 10,
  }),
  'a policy refuses Node labels': inTheWay({
    operation: 'UPDATE',
    resource: 'nodes',
    when: 'object.metadata.labels != oldObject.metadata.labels',
    timeoutSeconds: 1,
  }),
  'a reboot is called off while a pod is detached': {
    weight: 2,
    inject({ environment: { pool } }) {
      pool.callsOffNext = true;
      pool.openWindow();
    },
  },
  'another tool sets MaintenanceScheduled': {
    weight: 1,
    inject({ environment: { machines, plane }, random }) {
      const condition = {
        type: 'MaintenanceScheduled',
        status: 'True',
        reason: 'Firmware',
        message: 'Soon.',
      };
      const path = `/api/v1/nodes/${random.pick(machines).nodeName}/status?fieldManager=firmware`;
      return plane.patch(path, { status: { conditions: [condition] } }, 'strategic');
    },
  },
  "a healthy machine takes a Node's name while the coordinator is frozen": {
    weight: 1,
    inject: ({ environment }) =>
      environment.scaleIns.replaceInMidDrain(() => {
        const program = leaderOf(environment, 'coordinator')?.program;
        program?.kill('SIGSTOP');
        environment.proxy.silence();
        setTimeout(() => program?.kill('SIGCONT'), FREEZE_MS);
      }),
  },
};

export const faults: Record<string, Fault> = {
  ...Object.fromEntries([...clouds, ...load]),
  ...drains,
  'tokens are revoked': onTenant(4, ({ account }) => account.revokeTokens()),
  'a password is rotated': onTenant(5, (tenant) => tenant.rotate()),
  'a Secret goes wrong': onTenant(2, (tenant) => tenant.putSecret('wrong')),
  'a Secret is deleted': onTenant(2, (tenant) => tenant.deleteSecret()),
  'a permission is taken or given': onTenant(4, (tenant, { random }) =>
    tenant.permit(random.below(4) > 0),
  ),
  'a check is deleted and made again': onTenant(4, (tenant, { random }) =>
    tenant.remakeCheck(random.pick(tenant.checkNames)),
  ),
  'a check is edited': onTenant(4, (tenant, { random }) =>
    tenant.editCheck(random.pick(tenant.checkNames), `${1500 + random.below(1000)}ms`),
  ),
  'etcd is compacted': { weight: 2, inject: compactEtcd },
  'connections drop': {
    weight: 3,
    inject: ({ environment }) => environment.proxy.dropConnections(),
  },
  'watches go silent': { weight: 1, inject: ({ environment }) => environment.proxy.silence() },
  'the API server is killed': {
    weight: 1,
    async inject(round) {
      await round.environment.plane.stopApiServer();
      for (let changes = 0; changes < 10; changes++) churn(round);
      await sleep(round.random.below(3000));
      await round.environment.plane.startApiServer();
    },
  },
  'a leader or an agent is killed': {
    weight: 2,
    inject: (round) => anyLeader(round)?.restart('SIGKILL'),
  },
  'a leader or an agent is stopped': {
    weight: 1,
    inject: (round) => anyLeader(round)?.restart('SIGTERM'),
  },
  'a leader is killed in the middle of its writes': {
    weight: 1,
    inject: async (round) => (await leaderInMidWrite(round))?.restart('SIGKILL'),
  },
  'a leader is frozen past its Lease': freeze(leaderInMidWrite),
  'the coordinator is killed in the middle of a window': {
    weight: 2,
    inject: async (round) => (await coordinatorInMidWindow(round))?.restart('SIGKILL'),
  },
  "the coordinator's cloud fails": {
    weight: 2,
    async inject({ environment: { scaleIns }, random, clearAfter }) {
      await scaleIns.begin();
      await sleep(random.below(3000));
      clearAfter(1000 + random.below(6000), scaleIns.fail(random.pick(Object.values(wireFaults))));
    },
  },
  'the coordinator is frozen past its Lease': freeze(coordinatorInMidWindow),
};
