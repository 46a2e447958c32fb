// YAML as kubectl reads it.
import { Document, Scalar, visit, type ScalarTag } from 'yaml';
import { escapeControls } from './text.ts';

/** kubectl takes the bytes of `!!binary` for the field's text. Python writes every `bytes` so. */
export const binaryAsText: ScalarTag = {
  tag: 'tag:yaml.org,2002:binary',
  resolve: (encoded) => Buffer.from(encoded, 'base64').toString(),
};

/** kubectl reads more as a number than YAML 1.1 does, such as `0o17`, `0X1F` and `+_1`. */
const numberLike = /^[-+]?(0[box][\da-f]+|[\d.]+(e[-+]?\d+)?)$/i;

const needsQuotes = (text: string) =>
  numberLike.test(text.replaceAll('_', '')) || escapeControls(text) !== text;

/** kubectl reads YAML 1.1, where a bare `no` or `on` is a boolean. */
export function kubernetesYaml(value: unknown): string {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && needsQuotes(node.value))
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escapeControls(document.toString({ lineWidth: 0 }));
}
