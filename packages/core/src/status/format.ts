import { capitalize, maxMessageLength, oneLine, truncate } from '../util/text.ts';
import type { Finding } from './finding.ts';

const maxQuoteLength = 500;
/** Read no further than this into a cloud's text, however much it sent. */
const maxScanLength = 8192;
/** A shorter secret would blank out ordinary words, and so give itself away. */
const minSecretLength = 6;

const uuid = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const namesSomething = String.raw`(?:/|\b(?:client|object id|app|application|identifier|tenant|directory|subscription|principal|project|network|subnet|router|server|instance|port|image|volume|balancer):? ['"]?)`;

/** What differs between two answers that mean the same. */
const volatile: [pattern: RegExp, replacement: string][] = [
  [
    /[([]?(?:\bthe )?\b(?:x-ms-[a-z-]*?)?(?:trace|correlation|request|activity|tracking|operation)[ _-]?id\b(?: is)?["']?[ :=]*["']?[\w:.+/=-]+["']?[)\]]?[.,;]?/gi,
    '',
  ],
  [/\b(?:timestamp|time) ?(?:\(utc\))? ?[:=] ?\d[\d:.TZ+-]*(?: \d[\d:.Z+-]*)?/gi, ''],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?/g, '<time>'],
  [/\b\d{8}T\d{6}Z/g, '<time>'],
  [/(?<=time) ?\d{10}\b/g, ' <time>'],
  [/\b(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d:\d\d(?: GMT)?/g, '<time>'],
  [/\b\d\d?\/\d\d?\/\d{4} \d\d?:\d\d:\d\d(?: [AP]M)?/g, '<time>'],
  [/\b(after|in) '?\d+'? (?:second|minute)s?/gi, '$1 a while'],
  [/Encoded authorization failure message: \S+/g, ''],
  // A UUID is taken for a request's unless the text says what it names.
  [new RegExp(`(?<!${namesSomething})\\b(?:req-)?${uuid}`, 'gi'), '<id>'],
];

export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= minSecretLength)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ s: secret }).toString().slice('s='.length),
      encodeURIComponent(oneLine(secret)),
    ])
    .reduce((result, secret) => result.replaceAll(secret, '<redacted>'), text);
}

/** A cloud's words, fit for a status: short, on one line, and the same when it says the same again. */
export function steadyText(said: string): string {
  const steady = volatile.reduce(
    (text, [pattern, replacement]) => text.replace(pattern, replacement),
    oneLine(said.slice(0, maxScanLength)),
  );
  return truncate(oneLine(steady), maxQuoteLength);
}

/** Folds what the cloud said, and the advice, into the finding's message. */
export function formatFinding(finding: Finding, secrets: readonly string[] = []): Finding {
  const quote = steadyText(redact(finding.said ?? '', secrets));
  const statement = capitalize(oneLine(redact(finding.message, secrets))).replace(/\.$/, '');
  const advice = finding.advice ? ` ${oneLine(finding.advice)}` : '';
  // The advice is the part to act on, so it is never the part that is cut.
  const found = truncate(
    quote ? `${statement}: "${quote}"${/[.!?]$/.test(quote) ? '' : '.'}` : `${statement}.`,
    maxMessageLength - advice.length,
  );
  return { ...finding, message: found + advice, said: undefined, advice: undefined };
}
