import { morePolls, nodeUnderTest } from '@bellwether/testkit';
import { awsAdapter } from '../../simulator/contract-adapter.ts';
import { startMetadataSimulator } from '../../simulator/index.ts';

export const { main } = awsAdapter;

/** A Node of its own with a metadata service, and the means to run its agent as that node. */
export async function spotNode(plane, context, { create = true, identity, ...options } = {}) {
  const metadata = await startMetadataSimulator(options);
  context.onTestFinished(metadata.close);
  const polls = (items = ['spot/instance-action', 'spot/termination-time']) =>
    items.map((item) => metadata.calls(item).length);
  const flags = (name) => [`--node-name=${name}`, `--metadata-url=${metadata.url}`];
  const node = await nodeUnderTest(plane, context, {
    main,
    flags,
    polls,
    identity,
    register: create,
  });

  /** Waits until the agent has dealt with an answer from each item that it asks for from now on. */
  const polled = (items) => morePolls(() => polls(items));

  return {
    ...node,
    metadata,
    polled,
    terminating: () => node.condition('Terminating'),
    /** Launches the agent, and waits until it polls. */
    async start(args = [], env = {}) {
      const agent = node.launch(args, env);
      await polled();
      return agent;
    },
  };
}

export const fast = ['--poll-interval=50ms'];
