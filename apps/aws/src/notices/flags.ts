import { switchFlag, UsageError, type Flags } from '@bellwether/core/provider';

export const metadataUrls = { ipv4: 'http://169.254.169.254', ipv6: 'http://[fd00:ec2::254]' };

export const noticeFlags = {
  metadataIpv6: switchFlag(`ask the metadata service over IPv6, at ${metadataUrls.ipv6}`),
} satisfies Flags;

export function metadataUrlFrom(flags: { metadataUrl: string; metadataIpv6: boolean }): string {
  if (!flags.metadataIpv6) return flags.metadataUrl;
  if (Object.values(metadataUrls).includes(flags.metadataUrl)) return metadataUrls.ipv6;
  throw new UsageError('--metadata-ipv6 and --metadata-url name different addresses. Give one.');
}
