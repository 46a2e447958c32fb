import * as z from 'zod';
import { duration } from '../../util/duration.ts';
import { choice, commaList, switchFlag, type Flags } from '../../cli/flags.ts';
import { notifyFlags } from '../../cli/notify-flags.ts';
import { leaderFlags, namespaceName, serviceFlags } from '../../cli/service-flags.ts';

const aboveZero = 'must be a number above 0';

export const cloudFlags = {
  cloudQps: {
    help: 'calls a second to one cloud account',
    value: 'number',
    default: '10',
    schema: z.coerce.number({ error: aboveZero }).positive(aboveZero),
  },
  cloudTimeout: {
    help: 'how long one call to the cloud may take',
    value: 'duration',
    default: '15s',
    schema: duration('10ms'),
  },
} satisfies Flags;

export const controllerFlags = {
  ...serviceFlags,
  ...leaderFlags,
  namespace: {
    help: 'watch this namespace only',
    value: 'namespace',
    schema: namespaceName.optional(),
  },
  selector: {
    help: 'watch only the checks with these labels, as in kubectl',
    value: 'labels',
    schema: z.string().optional(),
  },
  grace: {
    help: 'how long a check keeps its status while the cloud is unreachable or a resource is updating',
    value: 'duration',
    default: '5m',
    schema: duration(),
  },
  ambientNamespaces: {
    help: "namespaces whose checks may use the controller's own identity, with commas between",
    value: 'namespaces',
    schema: commaList.pipe(z.array(namespaceName)).default([]),
  },
  clusterApi: switchFlag("make checks for Cluster API's objects that ask to be observed or owned"),
  recoverClusters: switchFlag('also clear stale failures from the parents of observed objects'),
  ...cloudFlags,
  ...notifyFlags,
} satisfies Flags;

export const checkFlags = {
  file: {
    help: 'the checks and their Secrets, as a YAML or JSON file, a folder, or - for standard input; may be repeated',
    short: 'f',
    value: 'file',
    isRepeatable: true,
    schema: z.array(z.string().min(1, 'must name a file')),
  },
  recursive: { ...switchFlag('also read the folders within a folder'), short: 'R' },
  strict: switchFlag("refuse another cloud's checks, instead of passing over them"),
  output: {
    help: 'the format: tree, json or yaml',
    short: 'o',
    value: 'format',
    default: 'tree',
    schema: choice('tree', 'json', 'yaml'),
  },
  wait: {
    help: 'ask again, for up to this long, until all are ready or one needs a person',
    value: 'duration',
    default: '0s',
    schema: duration(),
  },
  ...cloudFlags,
} satisfies Flags;
