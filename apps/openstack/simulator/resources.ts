import { isValid, type Service, type Token } from './cloud.ts';
import { singularOf, type Collection, type Stored } from './collections.ts';
import { errorOf, needsAuthentication, ok, type Reply } from './reply.ts';

interface Read {
  collection: Collection;
  id: string | undefined;
  url: URL;
  token: Token | undefined;
  pageSize: number;
  /** The value of `X-OpenStack-Nova-API-Version`. */
  novaVersion: string | undefined;
}

export function page(collection: Collection, items: object[], next: string | undefined): Reply {
  const plural = `${singularOf(collection)}s`;
  return ok({
    [plural]: items,
    ...(next && { [`${plural}_links`]: [{ rel: 'next', href: next }] }),
  });
}

const notFound = (collection: Collection, id: string) =>
  errorOf(collection.service, 404, collection.notFound(id), `${collection.resource}NotFound`);

/** For a marker whose item has gone. A list of subnets is not refused: it starts again. */
function refuseMarker(collection: Collection, marker: string): Reply | undefined {
  return {
    Network: notFound(collection, marker),
    Port: notFound(collection, marker),
    Router: notFound(collection, marker),
    Subnet: undefined,
    LoadBalancer: errorOf(
      'load-balancer',
      400,
      `Supplied pagination marker '${marker}' is not valid.`,
    ),
    Server: errorOf('compute', 400, `marker [${marker}] not found`),
  }[collection.resource];
}

export function ifAllowed(
  token: Token | undefined,
  service: Service,
  answer: (token: Token) => Reply,
): Reply {
  if (!isValid(token)) return needsAuthentication();
  if (token.mayRead.has(service)) return answer(token);
  return errorOf(service, 403, 'Policy does not allow this request to be performed.');
}

export const answerRead = (read: Read): Reply =>
  ifAllowed(read.token, read.collection.service, (token) => answerAllowed(read, token));

function answerAllowed(
  { collection, id, url, pageSize, novaVersion = '2.1' }: Read,
  token: Token,
): Reply {
  const { service } = collection;
  // Nova's /v2 passes over the header.
  const microversion = url.pathname.startsWith('/compute/v2.1/') ? Number(novaVersion.slice(2)) : 0;
  const newest = token.project.newestMicroversion;
  if (microversion > newest) {
    const range = `Minimum is 2.1 and maximum is 2.${newest}.`;
    return errorOf(service, 406, `Version ${novaVersion} is not supported by the API. ${range}`);
  }
  const knowsTags = service !== 'compute' || microversion >= 26;
  const stored = collection.stored(token.project);
  const query = url.searchParams;
  const fields = service === 'compute' ? [] : query.getAll('fields');
  const view = ([id, item]: [string, Stored]) => {
    const common = { id, name: item.name ?? '', tenant_id: token.project.projectId };
    const tags = knowsTags && { tags: item.tags ?? [] };
    const own = collection.view(item, { project: token.project, microversion });
    const all = Object.entries({ ...common, ...tags, ...own });
    return Object.fromEntries(all.filter(([key]) => fields.length === 0 || fields.includes(key)));
  };

  if (id !== undefined) {
    const item = stored.get(id);
    return item && item.status !== 'DELETED'
      ? ok({ [singularOf(collection)]: view([id, item]) })
      : notFound(collection, id);
  }

  // Octavia hands the list of values to its database as one.
  if (service === 'load-balancer' && query.getAll('id').length > 1) {
    return errorOf(service, 500, 'The database cannot compare an ID with a list.');
  }
  const marker = query.get('marker');
  const refusal = marker && !stored.has(marker) && refuseMarker(collection, marker);
  if (refusal) return refusal;
  const limit = Math.min(Number(query.get('limit')) || pageSize, pageSize);
  const all = [...stored];
  const wantedTags = (knowsTags ? query.get('tags')?.split(',') : undefined) ?? [];
  const listed = all
    .slice(all.findIndex(([id]) => id === marker) + 1)
    .filter(([id, item]) => collection.lists(id, item, query))
    .filter(([, item]) => wantedTags.every((tag) => item.tags?.includes(tag)))
    .slice(0, limit);

  // A full page has a link even when it is the last, and Octavia's link drops the filters.
  const next = new URL(service === 'load-balancer' ? url.origin + url.pathname : url);
  if (service === 'load-balancer') next.searchParams.set('limit', String(limit));
  next.searchParams.set('marker', listed.at(-1)?.[0] ?? '');
  return page(collection, listed.map(view), listed.length === limit ? next.href : undefined);
}
