// EKS, which takes its parameters in the path and answers in JSON.
import type { ServerResponse } from 'node:http';
import type { Tagged } from '../cloud.ts';
import { ApiError, pageOf } from '../protocol.ts';

const MAX_PAGE = 100;

interface NodeGroup {
  /** ACTIVE unless given. */
  status?: string;
  subnets?: string[];
  issues?: { code: string; message: string }[];
}

export interface EksCluster extends NodeGroup, Tagged {
  /** EKS tags neither its VPC nor its subnets. */
  vpc?: { vpcId: string; securityGroupIds?: string[]; clusterSecurityGroupId?: string };
  nodeGroups?: Record<string, NodeGroup>;
}

/** `/clusters/NAME/node-groups/NAME` and the paths above it, by their number of parts. */
const operations = ['ListClusters', 'DescribeCluster', 'ListNodegroups', 'DescribeNodegroup'];

export function eksRequestOf(target = '') {
  const { pathname, searchParams } = new URL(target, 'http://localhost');
  const parts = pathname.split('/').slice(1).map(decodeURIComponent);
  const operation = parts[0] === 'clusters' ? operations[parts.length - 1] : undefined;
  const [, cluster = '', , nodeGroup = ''] = parts;
  const token = searchParams.get('nextToken');
  return operation ? { operation, cluster, nodeGroup, token } : undefined;
}

type EksRequest = NonNullable<ReturnType<typeof eksRequestOf>>;

const healthOf = ({ status = 'ACTIVE', issues = [] }: NodeGroup) => ({
  status,
  health: { issues },
});

export function answerEks(
  { operation, cluster: name, nodeGroup, token }: EksRequest,
  clusters: ReadonlyMap<string, EksCluster>,
  pageSize: number,
): object {
  const listOf = (field: string, names: string[]) => {
    const { page, next } = pageOf(names, token, Math.min(MAX_PAGE, pageSize));
    return { [field]: page, nextToken: next ?? null };
  };
  const notFound = (text: string) => new ApiError(404, 'ResourceNotFoundException', text);
  if (operation === 'ListClusters') return listOf('clusters', [...clusters.keys()]);
  const cluster = clusters.get(name);
  if (!cluster) throw notFound(`No cluster found for name: ${name}.`);
  const { tags = {}, nodeGroups = {} } = cluster;
  if (operation === 'DescribeCluster') {
    const resourcesVpcConfig = cluster.vpc && { ...cluster.vpc, subnetIds: cluster.subnets };
    return { cluster: { name, tags, resourcesVpcConfig, ...healthOf(cluster) } };
  }
  if (operation === 'ListNodegroups') return listOf('nodegroups', Object.keys(nodeGroups));
  const group = nodeGroups[nodeGroup];
  if (!group) throw notFound(`No node group found for name: ${nodeGroup}.`);
  return {
    nodegroup: {
      nodegroupName: nodeGroup,
      clusterName: name,
      subnets: group.subnets,
      ...healthOf(group),
    },
  };
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Its words for what the query protocol's services say. */
const ownCodes: Record<string, string> = {
  AccessDenied: 'AccessDeniedException',
  ExpiredToken: 'ExpiredTokenException',
  InvalidClientTokenId: 'UnrecognizedClientException',
  SignatureDoesNotMatch: 'InvalidSignatureException',
  Throttling: 'ThrottlingException',
};

export function sendEksError(response: ServerResponse, { status, code, message }: ApiError): void {
  response.setHeader('x-amzn-errortype', ownCodes[code] ?? code);
  sendJson(response, status, { message });
}
