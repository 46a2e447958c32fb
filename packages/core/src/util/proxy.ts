// Which proxy the environment names for a URL. NO_PROXY is matched as Go programs match it.
import { BlockList, isIP } from 'node:net';
import { domainToASCII } from 'node:url';

/** The URL of the proxy, or undefined for a direct connection. */
export function proxyFor(url: URL, env = process.env): string | undefined {
  const variable = (name: string) => [env[name], env[name.toLowerCase()]].find(Boolean);
  const isSecure = url.protocol === 'https:';
  const proxy = variable(isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY') ?? variable('ALL_PROXY');
  if (!proxy) return undefined;

  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = url.port || (isSecure ? '443' : '80');
  const exceptions = variable('NO_PROXY')?.toLowerCase().split(/[,\s]/).filter(Boolean) ?? [];
  if (exceptions.some((entry) => matches(entry, host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function matches(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInRange(host, network, Number(bits));

  const [, name = entry, onlyPort] =
    /^\[(.+)\]:(\d*)$/.exec(entry) ?? /^([^:]+):(\d*)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== port) return false;
  if (isIP(name)) return isInRange(host, name);
  if (isIP(host)) return false;

  // `example.com` covers its subdomains too; `.example.com` and `*.example.com` cover only those.
  const parent = name.replace(/^\*?\./, '');
  const domain = domainToASCII(parent);
  return domain !== '' && (host.endsWith(`.${domain}`) || (parent === name && host === domain));
}

function isInRange(host: string, network: string, bits?: number): boolean {
  const version = isIP(network);
  const [family, allBits] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (version === 0 || version !== isIP(host) || (bits ?? 0) > allBits) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? allBits, family);
  return range.check(host, family);
}
