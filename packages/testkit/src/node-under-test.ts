import { randomBytes } from 'node:crypto';
import type { TestContext } from 'vitest';
import type { AuditFilter } from './control-plane/audit-log.ts';
import type { ControlPlane } from './control-plane/control-plane.ts';
import type { Identity } from './control-plane/credentials.ts';
import { conditionOf, type Condition } from './objects.ts';
import { startProgram, type Program } from './program.ts';
import { waitFor } from './wait.ts';

const longWait = { timeoutMs: 40_000 };

export interface NodeUnderTestOptions {
  /** The built program. */
  main: string;
  /** What points the agent at this Node and its machine. */
  flags: (nodeName: string) => readonly string[];
  env?: NodeJS.ProcessEnv | undefined;
  /** The number of polls so far, for each thing that the agent polls. */
  polls: () => number[];
  /** Whom the agent runs as; by default the node itself. */
  identity?: Identity | undefined;
  providerID?: string | undefined;
  /** False leaves it to the test to create the Node. */
  register?: boolean;
}

/** Waits until a Node's condition has that status. */
export function nodeCondition(
  plane: ControlPlane,
  name: string,
  status: string,
  type = 'Terminating',
): Promise<Condition> {
  const probe = async () => {
    const condition = conditionOf(await plane.get(`/api/v1/nodes/${name}`), type);
    return condition?.status === status && condition;
  };
  return waitFor(`${type} of ${name} to be ${status}`, probe, longWait);
}

/** Waits until each count has grown by `times`. The second poll shows that the first was dealt with. */
export async function morePolls(polls: () => number[], times = 2): Promise<void> {
  const before = polls();
  const hasPolled = () => polls().every((count, at) => count >= (before[at] ?? 0) + times);
  await waitFor('the agent to poll', hasPolled, longWait);
}

/** A new Node, and the means to run its agent, for the length of a test. */
export async function nodeUnderTest(
  plane: ControlPlane,
  { onTestFinished, task }: TestContext,
  options: NodeUnderTestOptions,
) {
  const name = `node-${randomBytes(4).toString('hex')}`;
  const path = `/api/v1/nodes/${name}`;
  const { main, polls, providerID, register = true } = options;
  const identity = options.identity ?? { user: `system:node:${name}`, groups: ['system:nodes'] };
  const { user } = identity;
  const kubeconfig = await plane.kubeconfigFor(identity);
  const create = () => plane.createNode(name, { providerID });
  if (register) await create();

  function launch(flags: readonly string[] = [], env: NodeJS.ProcessEnv = {}): Program {
    const args = ['agent', `--kubeconfig=${kubeconfig}`, ...options.flags(name), ...flags];
    const agent = startProgram(main, args, { env: { ...options.env, ...env } });
    onTestFinished(async () => {
      agent.kill('SIGKILL');
      await agent.exited;
      if (task.result?.state === 'fail') console.error(`The log of ${name}:\n${agent.stderr()}`);
    });
    return agent;
  }

  return {
    name,
    path,
    user,
    identity,
    kubeconfig,
    create,
    launch,
    /** Waits until the agent has dealt with an answer that it asks for from now on. */
    polled: (times?: number) => morePolls(polls, times),
    /** Launches the agent, and waits until it polls and watches. */
    async start(flags?: readonly string[], env?: NodeJS.ProcessEnv): Promise<Program> {
      const watches = async () => (await plane.requests({ user, verb: 'watch' })).length;
      const before = await watches();
      const agent = launch(flags, env);
      await morePolls(polls);
      await waitFor('a watch', async () => (await watches()) > before, longWait);
      return agent;
    },
    condition: async (type = 'Terminating') => conditionOf(await plane.get(path), type),
    becomes: (status: string, type?: string) => nodeCondition(plane, name, status, type),
    isCordoned: async () => (await plane.get(path)).spec?.unschedulable === true,
    writes: (filter: AuditFilter = {}) => plane.writes({ user, ...filter }),
  };
}
