// The Worker: it passes messages to and from app/viewer/worker/main.cpp.
import type { FromWorker, ToWorker } from "./messages.ts";

interface Listener {
  font(bytes: number, size: number): void;
  catalogue(json: number, size: number): void;
  progress(done: number): void;
  reply(json: number, size: number, marks: number, bytes: number): void;
  failure(text: number, size: number): void;
}

interface Core {
  HEAPU8: Uint8Array<ArrayBuffer>;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _open_bundle(bytes: number, size: number): void;
  _answer_request(json: number, size: number): void;
}

/** Emscripten's glue, which the build puts in front of this file. */
declare function createCore(options: { wasmBinary: Uint8Array; listener: Listener }): Promise<Core>;

let core: Core;
/** Messages are taken in order, and those that come while the module is compiled wait for it. */
let turn = Promise.resolve();
const fonts: ArrayBuffer[] = [];

const post = (message: FromWorker, transfer: Transferable[] = []) => postMessage(message, { transfer });
const bytesAt = (pointer: number, size: number) => core.HEAPU8.slice(pointer, pointer + size).buffer;
const textAt = (pointer: number, size: number) => new TextDecoder().decode(bytesAt(pointer, size));

const listener: Listener = {
  font: (bytes, size) => fonts.push(bytesAt(bytes, size)),
  catalogue: (json, size) => post({ kind: "started", catalogue: JSON.parse(textAt(json, size)), fonts }, fonts),
  progress: (done) => post({ kind: "progress", done }),
  reply(json, size, pointer, bytes) {
    const marks = bytesAt(pointer, bytes);
    post({ kind: "reply", reply: JSON.parse(textAt(json, size)), marks }, [marks]);
  },
  failure: (text, size) => post({ kind: "failure", text: textAt(text, size) }),
};

function callWith(bytes: Uint8Array, work: (pointer: number, size: number) => void): void {
  const pointer = core._malloc(bytes.length);
  if (pointer === 0) throw new Error("The browser has no more memory for this page.");
  core.HEAPU8.set(bytes, pointer);
  work(pointer, bytes.length);
  core._free(pointer);
}

async function take(message: ToWorker): Promise<void> {
  if (message.kind === "request") {
    callWith(new TextEncoder().encode(JSON.stringify(message.request)), core._answer_request);
  } else {
    core = await createCore({ wasmBinary: message.wasm, listener });
    callWith(message.bundle, core._open_bundle);
  }
}

self.onmessage = (event: MessageEvent<ToWorker>) => {
  turn = turn.then(() => take(event.data)).catch((error) => post({ kind: "failure", text: String(error) }));
};
