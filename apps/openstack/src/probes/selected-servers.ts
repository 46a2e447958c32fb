import {
  describeTags,
  matchesTags,
  refuseTooMany,
  sharedQuery,
  summarizeMembers,
  type Finding,
  type ProbeContext,
} from '@bellwether/core/provider';
import type { OpenStackSpec, Section } from '../kind.ts';
import { listServers, type CheckedServer, type ServerQuery } from '../sdk/nova.ts';
import type { Session } from '../sdk/session.ts';
import { distinctTags } from '../sdk/tags.ts';
import { memberStateOf } from './server-finding.ts';

/** Nova can't filter by metadata, so selectors that differ only in that share one list. */
const list = sharedQuery<OpenStackSpec, Session, ServerQuery, CheckedServer[]>((query, account) =>
  listServers(account, query),
);

export async function probeSelectedServers(
  { tags, metadata, minReady }: Section<'servers'>,
  context: ProbeContext<OpenStackSpec, Session>,
): Promise<Finding> {
  const query = { tags: distinctTags(tags), isNarrowedLater: metadata !== undefined };
  const listed = await list(query, context);
  const matches = listed.filter((server) => matchesTags(metadata ?? {}, server.metadata));
  refuseTooMany(matches.length, 'servers');

  const terms = [tags && describeTags(tags), metadata && describeTags(metadata, 'metadata')];
  const plural = `servers with ${terms.filter(Boolean).join(' and ')}`;
  const states = new Map(matches.map((server) => [server.id, memberStateOf(server, context)]));
  return summarizeMembers({ resource: 'Server', plural, states, minReady }, context);
}
