// The parts that `gridlens page` puts in the file, each as gzip in Base64.

/** Throws if the part is missing or damaged. */
export async function readPart(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const text = document.getElementById(name)?.textContent;
  if (!text) throw new Error(`The file has no part "${name}". It may have been cut short.`);
  try {
    const stream = new Blob([fromBase64(text)]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  } catch {
    throw new Error(`The file's part "${name}" is damaged. Download the file again.`);
  }
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const quick = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  if (quick.fromBase64) return quick.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}
