// What must hold for every status of a check. Written apart from core, as a witness against it.
import * as z from 'zod';

const MAX_MESSAGE_LENGTH = 1024;

const conditionSchema = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  severity: z.enum(['Warning', 'Error']).optional(),
  reason: z.string(),
  message: z.string(),
  lastTransitionTime: z.iso.datetime({ offset: true }),
  observedGeneration: z.number(),
});

const statusSchema = z.object({
  observedGeneration: z.number(),
  phase: z.enum(['Provisioning', 'Provisioned', 'Degraded', 'Failed']),
  conditions: z.array(conditionSchema),
  findings: z.array(
    z.object({
      type: z.string(),
      verdict: z.enum(['ready', 'pending', 'degraded', 'terminal', 'unreachable']),
    }),
  ),
  lastOperation: z.object({
    type: z.enum(['Create', 'Reconcile']),
    state: z.enum(['Succeeded', 'Processing', 'Error']),
    progress: z.number().int(),
    description: z.string(),
    lastUpdateTime: z.iso.datetime({ offset: true }),
  }),
  lastError: z
    .object({ description: z.string(), codes: z.array(z.string()).optional() })
    .optional(),
  failureReason: z.string().optional(),
  failureMessage: z.string().optional(),
});

type Status = z.infer<typeof statusSchema>;
type Rule = [holds: boolean, violation: string];

/** How a condition reads under each verdict, worst first. */
const READINGS = {
  terminal: 'False/Error',
  degraded: 'False/Error',
  pending: 'False/Warning',
  unreachable: 'Unknown',
  ready: 'True',
};

const PROGRESS = { Succeeded: [100, 100], Processing: [1, 99], Error: [50, 50] } as const;

const find = (status: Status, type: string) => status.conditions.find((c) => c.type === type);
const isReady = (status: Status) => find(status, 'Ready')?.status === 'True';
const has = (status: Status, verdict: string) => status.findings.some((f) => f.verdict === verdict);
const sectionsOf = (status: Status) =>
  status.conditions.filter(({ type }) => type !== 'Ready' && type !== 'Stalled');
const readingOf = (condition: Status['conditions'][number] | undefined) =>
  [condition?.status ?? 'absent', condition?.severity].filter(Boolean).join('/');

function conditionRules(status: Status): Rule[] {
  const types = status.conditions.map(({ type }) => type);
  const order = ['Ready', ...new Set(types.filter((type) => type !== 'Ready').sort())];
  return [
    [types.join() === order.join(), `conditions are ${types.join()}, not ${order.join()}`],
    ...status.conditions.flatMap(({ type, ...condition }): Rule[] => [
      [
        (condition.severity !== undefined) === (condition.status === 'False'),
        `${type} must have a severity exactly when False`,
      ],
      [/^[A-Z][A-Za-z0-9]*$/.test(condition.reason), `${type}'s reason is not CamelCase`],
      [
        condition.observedGeneration === status.observedGeneration,
        `${type}'s observedGeneration differs from the status's`,
      ],
    ]),
  ];
}

function findingRules(status: Status): Rule[] {
  const found = status.findings.map(({ type }) => type).sort();
  const sections = sectionsOf(status).map(({ type }) => type);
  return [
    [found.join() === sections.sort().join(), 'there must be one finding per section condition'],
    ...status.findings.map(({ type, verdict }): Rule => {
      const reading = readingOf(find(status, type));
      return [reading === READINGS[verdict], `${type} reads ${reading} but is ${verdict}`];
    }),
  ];
}

function readyRules(status: Status): Rule[] {
  const ready = find(status, 'Ready');
  const worstVerdict = Object.keys(READINGS).find((verdict) => has(status, verdict));
  const worst = sectionsOf(status).find(({ type }) =>
    status.findings.some((finding) => finding.type === type && finding.verdict === worstVerdict),
  );
  return [
    [
      isReady(status) === sectionsOf(status).every((section) => section.status === 'True'),
      'Ready must be True exactly when all sections are',
    ],
    [
      worstVerdict === 'ready' ||
        (readingOf(ready) === readingOf(worst) &&
          ready?.reason === worst?.reason &&
          ready?.message === worst?.message),
      'Ready must repeat the worst section',
    ],
  ];
}

function failureRules(status: Status): Rule[] {
  const stalled = find(status, 'Stalled');
  const signs = {
    failureReason: status.failureReason !== undefined,
    failureMessage: status.failureMessage !== undefined,
    Stalled: stalled !== undefined,
    'phase Failed': status.phase === 'Failed',
  };
  return [
    [stalled === undefined || stalled.status === 'True', 'Stalled must be absent unless True'],
    ...Object.entries(signs).map(([sign, present]): Rule => [
      present === has(status, 'terminal'),
      `${sign} must be there exactly when a verdict is terminal`,
    ]),
  ];
}

function operationRules(status: Status): Rule[] {
  const { type, state, progress } = status.lastOperation;
  const [least, most] = PROGRESS[state];
  const unreadyPhase = type === 'Create' ? 'Provisioning' : 'Degraded';
  const phase = isReady(status) ? 'Provisioned' : unreadyPhase;
  const broken = ['terminal', 'degraded', 'unreachable'].some((verdict) => has(status, verdict));
  return [
    [has(status, 'terminal') || status.phase === phase, `phase is ${status.phase}, not ${phase}`],
    [!isReady(status) || type === 'Reconcile', 'lastOperation.type is Create though Ready is True'],
    [progress >= least && progress <= most, `lastOperation is ${state} at progress ${progress}`],
    // Error goes with any Ready: grace holds a verdict while the cloud is out of reach.
    [
      state === 'Error' || (!broken && (state === 'Succeeded') === isReady(status)),
      `lastOperation is ${state}, against the verdicts`,
    ],
    [
      (status.lastError !== undefined) === (state === 'Error'),
      'lastError must be there exactly when lastOperation is Error',
    ],
  ];
}

function lengthRules(status: Status): Rule[] {
  const messages = {
    ...Object.fromEntries(status.conditions.map((c) => [`${c.type}'s message`, c.message])),
    failureMessage: status.failureMessage ?? '',
    'lastOperation.description': status.lastOperation.description,
    'lastError.description': status.lastError?.description ?? '',
  };
  return Object.entries(messages).map(([field, message]) => [
    Array.from(message).length <= MAX_MESSAGE_LENGTH,
    `${field} is longer than ${MAX_MESSAGE_LENGTH} characters`,
  ]);
}

/** Every way in which the status of a check that has been probed contradicts itself. */
export function statusViolations(status: unknown): string[] {
  const parsed = statusSchema.safeParse(status);
  if (!parsed.success) {
    return parsed.error.issues.map(
      ({ path, message }) => `${['status', ...path].join('.')}: ${message}`,
    );
  }
  return [conditionRules, findingRules, readyRules, failureRules, operationRules, lengthRules]
    .flatMap((rules) => rules(parsed.data))
    .flatMap(([holds, violation]) => (holds ? [] : [violation]));
}
