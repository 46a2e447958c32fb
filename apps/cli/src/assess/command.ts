import {
  choice,
  clusterFlags,
  connectTo,
  defineCommand,
  duration,
  printableJson,
} from '@bellwether/core/internal';
import { chooseNodes, selectorFlag } from '../nodes.ts';
import { failedTo } from '../print.ts';
import { readCluster } from './cluster.ts';
import { printAssessment } from './report.ts';
import { assess } from './risks.ts';

export const assessCommand = defineCommand({
  name: 'assess',
  summary:
    'tell what a notice would break; it only reads, needs nothing installed, and exits 1 on a risk',
  arguments: { usage: '[node...]', help: 'only these Nodes; else all, each by itself' },
  example: '-l pool=spot --notice 30s',
  flags: {
    selector: selectorFlag,
    notice: {
      help: 'the time from the notice to the end of the machine',
      value: 'duration',
      default: '2m',
      schema: duration('1s'),
    },
    output: {
      help: 'the format: text or json',
      short: 'o',
      value: 'format',
      default: 'text',
      schema: choice('text', 'json'),
    },
    ...clusterFlags,
  },
  async run(flags, { clock, signal }, names = []) {
    const client = await connectTo(flags, clock);
    const report = async () => {
      const nodes = await chooseNodes(client, { names, selector: flags.selector }, signal);
      const cluster = await readCluster(client, signal);
      const assessment = assess(cluster, nodes, flags.notice, client.serverClock.now());
      if (flags.output === 'json') process.stdout.write(printableJson(assessment));
      else printAssessment(assessment);
      return assessment.risks.length === 0 && cluster.isComplete ? 0 : 1;
    };
    return report().catch(failedTo(`assess ${client.server}`));
  },
});
