// The command lines that build the Dockerfile, for each builder.
import { isOnLoopback } from './registry.ts';

export interface Image {
  /** With its registry and tag. */
  name: string;
  buildArguments: Record<string, string>;
  /** Replaces the Dockerfile's own. */
  baseImage: string | undefined;
  /** Seconds since the epoch, for every date in the image. */
  timestamp: number;
  /** True builds every platform for the registry; false builds this machine's, and keeps it here. */
  push: boolean;
}

export type CommandLine = [program: string, ...args: string[]];

const PLATFORMS = ['linux/amd64', 'linux/arm64'];

const argumentFlags = ({ buildArguments, baseImage }: Image) =>
  Object.entries({ ...buildArguments, ...(baseImage && { BASE_IMAGE: baseImage }) }).map(
    ([name, value]) => `--build-arg=${name}=${value}`,
  );

const tlsFlags = (reference = '') => (isOnLoopback(reference) ? ['--tls-verify=false'] : []);

function buildah(image: Image): CommandLine[] {
  const { name, baseImage, timestamp, push } = image;
  const flags = [...argumentFlags(image), ...tlsFlags(baseImage), `--timestamp=${timestamp}`];
  if (!push) return [['buildah', 'build', ...flags, `--tag=${name}`, '.']];

  // buildah adds to a list that exists, so each build has a list of its own.
  const list = `localhost/bellwether-list:${crypto.randomUUID()}`;
  const pushFlags = ['--all', '--rm', ...tlsFlags(name)];
  const build = ['build', ...flags, `--manifest=${list}`];
  return [
    // Built together, they would be listed in the order that they end in, and the digest would vary.
    ...PLATFORMS.map((platform): CommandLine => [
      'buildah',
      ...build,
      `--platform=${platform}`,
      '.',
    ]),
    ['buildah', 'manifest', 'push', ...pushFlags, list, `docker://${name}`],
  ];
}

function docker(image: Image): CommandLine[] {
  const output = image.push ? [`--platform=${PLATFORMS.join()}`, '--push'] : ['--load'];
  const flags = [...argumentFlags(image), `--build-arg=SOURCE_DATE_EPOCH=${image.timestamp}`];
  return [['docker', 'buildx', 'build', ...flags, ...output, `--tag=${image.name}`, '.']];
}

export const builders = { buildah, docker };
export type Builder = keyof typeof builders;
