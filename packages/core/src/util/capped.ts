export class TooLargeError extends Error {
  constructor(maxMiB: number) {
    super(`it is over the limit of ${maxMiB} MiB`);
  }
}

/** Passes a stream on, and ends it with a TooLargeError as soon as it exceeds the limit. */
export async function* capped(
  chunks: AsyncIterable<Uint8Array>,
  maxMiB: number,
): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxMiB * 2 ** 20) throw new TooLargeError(maxMiB);
    yield chunk;
  }
}
