import {
  choice,
  clusterFlags,
  connectTo,
  defineCommand,
  namespaceName,
  styleFor,
  switchFlag,
} from '@bellwether/core/internal';
import * as z from 'zod';
import { printError, printWarning } from '../print.ts';
import { checkResources } from './check-kinds.ts';
import { listSnapshot, watchSnapshots } from './read.ts';
import { formats, hasStaleChecks, unknownNames, type Snapshot } from './report.ts';

const usualColumns = 80;
const clearScreen = '\u001B[H\u001B[2J';

export const status = defineCommand({
  name: 'status',
  summary:
    'show the checks, the Nodes with a notice and the queue of drains, problems last; exits 1 if some could not be read, or have no controller',
  arguments: { usage: '[name...]', help: 'show only these checks and Nodes' },
  example: '--problems -A',
  flags: {
    problems: switchFlag('show only what is wrong'),
    allNamespaces: { ...switchFlag('show the checks of every namespace'), short: 'A' },
    namespace: {
      help: "show this namespace's checks; else the kubeconfig's",
      short: 'n',
      value: 'namespace',
      schema: namespaceName.optional(),
    },
    selector: {
      help: 'show only the checks and Nodes with these labels, as in kubectl',
      short: 'l',
      value: 'labels',
      schema: z.string().optional(),
    },
    watch: { ...switchFlag('show it again whenever it changes'), short: 'w' },
    output: {
      help: 'the format: tree or json',
      short: 'o',
      value: 'format',
      default: 'tree',
      schema: choice('tree', 'json'),
    },
    ...clusterFlags,
  },
  async run(flags, context, names = []) {
    const { clock, signal } = context;
    const { stdout } = process;
    const client = await connectTo(flags, clock);
    const namespace = flags.allNamespaces ? undefined : (flags.namespace ?? client.namespace);
    const kinds = await checkResources(client, signal).catch((error: unknown) =>
      printError(`Cannot ask ${client.server} for its kinds of check`, error),
    );
    if (!kinds) return 1;

    const filter = { names, hasSelector: Boolean(flags.selector), problems: flags.problems };
    const render = (snapshot: Snapshot, now: number) => {
      const { color, columns = usualColumns } = styleFor(stdout);
      const view = { ...filter, namespace, style: { color, columns }, now };
      return formats[flags.output](snapshot, view);
    };
    const scope = { client, kinds, namespace, labelSelector: flags.selector };
    const { snapshot: first, isComplete, may } = await listSnapshot(scope, context);
    stdout.write(render(first, first.at));
    const unknown = unknownNames(first, names);
    for (const name of unknown) printWarning(`No check or Node is named ${name}`);
    if (!isComplete) return 1;
    if (!flags.watch) return unknown.length > 0 || hasStaleChecks(first, names) ? 1 : 0;

    // A terminal shows the ages as they grow. A pipe gets only what has changed otherwise.
    const redraws = stdout.isTTY && flags.output === 'tree';
    let shown = render(first, 0);
    for await (const snapshot of watchSnapshots(scope, may, context)) {
      const latest = render(snapshot, redraws ? snapshot.at : 0);
      if (latest !== shown)
        stdout.write((redraws ? clearScreen : '\n') + render(snapshot, snapshot.at));
      shown = latest;
    }
    return 0;
  },
});
