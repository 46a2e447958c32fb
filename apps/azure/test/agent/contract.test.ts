import { describeNoticeContract } from '@bellwether/testkit/contract';
import { startMetadataSimulator } from '../../simulator/index.ts';
import { main } from './harness.ts';

const faults = ['hang', 500, 410, 429, 'reset', 'empty', 'garbage', 'truncated', 'huge'];

describeNoticeContract({
  main,
  agentOf: 'node',
  faults: {
    ...Object.fromEntries(faults.map((fault) => [fault, fault])),
    'no list': { status: 200, body: '{}' },
  },
  async startMachine() {
    const metadata = await startMetadataSimulator();
    return {
      providerID: `azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/pool/virtualMachines/3`,
      flags: (name) => [
        `--node-name=${name}`,
        `--metadata-url=${metadata.url}`,
        '--poll-interval=100ms',
      ],
      terminate: () => metadata.schedule('Terminate'),
      announceMaintenance: () =>
        metadata.schedule('Reboot', { notBefore: new Date(Date.now() + 86_400_000) }),
      withdraw: () => metadata.withdraw(),
      fail(fault) {
        metadata.fail('events', fault);
        return metadata.clearFaults;
      },
      polls: () => [metadata.calls('events').length],
      close: metadata.close,
    };
  },
});
