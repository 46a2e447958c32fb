import { describeNoticeContract } from '@bellwether/testkit/contract';
import { startMetadataSimulator } from '../../simulator/index.ts';
import { main } from './harness.ts';

const faults = ['hang', 500, 503, 401, 'reset', 'empty', 'garbage', 'truncated', 'huge'];
const terminationItems = [
  'spot/instance-action',
  'spot/termination-time',
  'autoscaling/target-lifecycle-state',
];

describeNoticeContract({
  main,
  agentOf: 'node',
  faults: Object.fromEntries(faults.map((fault) => [fault, fault])),
  async startMachine() {
    const metadata = await startMetadataSimulator();
    const { instance } = metadata;
    return {
      providerID: `aws:///us-east-1a/${instance.id}`,
      flags: (name) => [
        `--node-name=${name}`,
        `--metadata-url=${metadata.url}`,
        '--poll-interval=100ms',
      ],
      // Of a stop only one item tells, so the others' all-clears must not count against it.
      terminate: () => metadata.interrupt('stop'),
      announceMaintenance: () =>
        instance.scheduledEvents.push({
          id: 'instance-event-1',
          code: 'instance-stop',
          state: 'active',
          description: 'The instance is running on degraded hardware',
          notBefore: new Date(Date.now() + 21 * 86_400_000),
        }),
      withdraw() {
        metadata.withdraw();
        instance.scheduledEvents = [];
      },
      fail(fault) {
        for (const item of terminationItems) metadata.fail(item, fault);
        return metadata.clearFaults;
      },
      polls: () => terminationItems.map((item) => metadata.calls(item).length),
      close: metadata.close,
    };
  },
});
