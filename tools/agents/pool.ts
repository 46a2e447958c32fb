// A pool of EC2 nodes and the built programs that serve it, for the tests, benchmarks and demo.
import {
  queueEvents,
  resourceId,
  startAwsSimulator,
  startMetadataSimulator,
} from '@bellwether/aws/simulator';
import {
  conditionOf,
  giveCapacity,
  startProgram,
  waitFor,
  type ControlPlane,
  type Program,
} from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';

const SPOT_NOTICE_MS = 120_000;
export const patience = { timeoutMs: 50_000 };

export interface Site {
  plane: ControlPlane;
  onCleanup: (cleanup: () => unknown) => void;
}

export interface PoolOptions {
  /** A coordinator keeps to its region, so pools in different ones can share a control plane. */
  region?: string;
  /** Also that of its namespace. */
  name?: string;
}

interface LaunchOptions {
  kubeconfig?: string;
  /** The Node.js to run on, and its flags. */
  node?: string;
  nodeFlags?: string[];
}

export type Pool = Awaited<ReturnType<typeof openPool>>;
export type PoolNode = Awaited<ReturnType<Pool['addNode']>>;

export const untilLogged = (program: Program, message: string, times = 1) =>
  waitFor(
    `"${message}" in the log`,
    () => program.logs().filter(({ msg }) => msg === message).length >= times,
    patience,
  );

export async function openPool(
  { plane, onCleanup }: Site,
  { region = 'eu-west-1', name: wantedName }: PoolOptions = {},
) {
  const namespace = await plane.createNamespace(wantedName);
  const cloud = await startAwsSimulator({ keep: 'counts' });
  onCleanup(cloud.stop);
  const account = cloud.addAccount(region);
  const queue = cloud.addQueue(account);
  const programs: Program[] = [];
  let machines = 0;

  function launch(args: string[], options: Parameters<typeof startProgram>[2]) {
    const program = startProgram(mainOf('aws'), args, options);
    programs.push(program);
    onCleanup(() => {
      program.kill('SIGKILL');
      return program.exited;
    });
    return program;
  }

  /** A running instance, whose Node is not yet registered. */
  function addMachine(label: string) {
    const id = resourceId('i', ++machines);
    account.instances.set(id, { state: 'running' });
    const name = `${namespace}-${label}`;
    const path = `/api/v1/nodes/${name}`;
    const get = () => plane.get(path);
    return {
      id,
      name,
      path,
      get,
      providerID: `aws:///${region}a/${id}`,
      user: `system:node:${name}`,
      isCordoned: async () => (await get()).spec?.unschedulable === true,
      becomes: (type: string, status = 'True') =>
        waitFor(
          `${type} of ${name} to be ${status}`,
          async () => conditionOf(await get(), type)?.status === status,
          patience,
        ),

      /** Puts a spot warning into the queue, with that much time left. */
      warn(leftMs = SPOT_NOTICE_MS) {
        const time = new Date(Date.now() + leftMs - SPOT_NOTICE_MS);
        queue.send({ ...queueEvents.spot(id, { time }), region });
      },

      /** Runs an agent that drains, as the node, and gives its metadata service. */
      async startAgent(flags: readonly string[] = []) {
        const metadata = await startMetadataSimulator();
        onCleanup(metadata.close);
        metadata.instance.id = id;
        const kubeconfig = await plane.nodeKubeconfig(name);
        const where = [`--node-name=${name}`, `--metadata-url=${metadata.url}`];
        const actions = ['--action=drain', '--on-maintenance=drain', '--maintenance-lead=1h'];
        const agent = launch(
          ['agent', `--kubeconfig=${kubeconfig}`, ...where, ...actions, ...flags],
          {},
        );
        return { agent, metadata, started: () => untilLogged(agent, 'Watching for notices') };
      },
    };
  }

  return {
    plane,
    namespace,
    region,
    programs,
    onCleanup,
    addMachine,
    /** For `serviceManifests` and `jobManifest`: in this namespace, and on these nodes. */
    where: { namespace, pod: { nodeSelector: { pool: namespace } } },

    async addNode(label: string, cpu?: string) {
      const machine = addMachine(label);
      const { name, providerID } = machine;
      await plane.createNode(name, {
        providerID,
        labels: { pool: namespace, 'kubernetes.io/os': 'linux' },
      });
      await giveCapacity(plane, name, cpu);
      await waitFor(
        `${name} to take pods`,
        async () => !(await machine.get()).spec?.taints,
        patience,
      );
      return machine;
    },

    /** A coordinator that reads the queue and drains, as a user of its own. Resolves once it runs. */
    async startCoordinator(flags: readonly string[] = [], options: LaunchOptions = {}) {
      const user = `coordinator-${namespace}-${programs.length}`;
      const { kubeconfig = await plane.kubeconfigFor({ user, groups: ['system:masters'] }) } =
        options;
      const source = [`--region=${region}`, `--queue-url=${queue.url}`];
      const common = [`--kubeconfig=${kubeconfig}`, ...source, '--action=drain'];
      const env = { ...cloud.env, ...account.secretData };
      const program = launch(['coordinator', ...common, ...flags], { ...options, env });
      const isElected = flags.includes('--leader-elect');
      await untilLogged(program, isElected ? 'Waiting for the Lease' : 'Watching for notices');
      return { ...program, user };
    },
    electionFlags: ['--leader-elect', `--leader-elect-namespace=${namespace}`],
  };
}

type Metadata = Awaited<ReturnType<typeof startMetadataSimulator>>;

/** A spot notice with less than EC2's two minutes, to save a test the wait. Gives its deadline. */
export function interruptIn({ instance }: Metadata, leftMs: number): number {
  const time = new Date(Math.ceil((Date.now() + leftMs) / 1000) * 1000);
  instance.interruption = { action: 'terminate', time };
  return time.getTime();
}

export function scheduleReboot({ instance }: Metadata, notBefore: number): void {
  instance.scheduledEvents.push({
    id: 'instance-event-0d59937288b749b32',
    code: 'system-reboot',
    state: 'active',
    description: 'scheduled reboot',
    notBefore: new Date(notBefore),
  });
}
