import {
  MetadataService,
  noticesIn,
  UsageError,
  type Context,
  type FlagValues,
  type NodeAgentFlags,
  type NoticeSource,
} from '@bellwether/core/provider';
import { readEvent } from './events.ts';
import type { noticeFlags } from './flags.ts';
import { Imds, type Transport } from './imds.ts';
import { hedged } from './hedged.ts';

type AgentFlags = NodeAgentFlags & FlagValues<typeof noticeFlags>;

/** A Preempt gives 30 s at best, so a poll that hangs must soon make way for the next. */
const pollTimeoutMs = 5000;
/** The request that turns Scheduled Events on can take two minutes. */
const firstAnswerMs = 130_000;

export function noticeSources(flags: AgentFlags, context: Context): NoticeSource[] {
  const { acknowledge, action, onMaintenance } = flags;
  if (acknowledge && ![action, onMaintenance].includes('drain')) {
    throw new UsageError(
      '--acknowledge follows a drain. Give --action drain or --on-maintenance drain with it.',
    );
  }
  const service = new MetadataService(flags.metadataUrl, context.clock);
  return [{ ...scheduledEventsSource(service, flags, context), now: () => service.now() }];
}

export function scheduledEventsSource(
  transport: Transport,
  flags: Pick<AgentFlags, 'pollInterval' | 'acknowledge' | 'action' | 'onMaintenance'>,
  context: Context,
): NoticeSource {
  const imds = new Imds(transport, context);
  const limits = { usualMs: pollTimeoutMs, longestMs: firstAnswerMs };
  const listEvents = hedged((signal) => imds.events(signal), limits, context);
  const drains = {
    termination: flags.action === 'drain',
    maintenance: flags.onMaintenance === 'drain',
  };
  let knownName: string | undefined;

  async function learnName(signal: AbortSignal) {
    const vm = await imds.vmName(signal);
    context.log.info({ vm }, 'Asking for Scheduled Events. The first answer can take two minutes');
    return vm;
  }

  return {
    name: 'scheduled-events',
    kinds: ['termination', 'maintenance', 'rebalance'],
    intervalMs: flags.pollInterval,
    timeoutMs: pollTimeoutMs,
    async poll(signal) {
      const vmName = (knownName ??= await learnName(signal));
      const reader = { vmName, mayAcknowledge: flags.acknowledge, drains };
      return noticesIn(await listEvents(), (event) => readEvent(event, reader));
    },
    acknowledge: ({ id }, signal) => imds.start(id, signal),
  };
}
