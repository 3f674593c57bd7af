// The C interface, compiled to WebAssembly, for JavaScript. index.d.ts describes what this exports.

/** @import * as Api from "./index.d.ts" */
/** @typedef {Record<`townclock_${string}`, (...numbers: number[]) => number> & {memory: WebAssembly.Memory}} Exports */

const CHUNK_BYTES = 2 << 20;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class TownclockError extends Error {
  name = "TownclockError";

  /** @param {{code: number, message: string, details: {reason?: string}[]}} status */
  constructor({ code, message, details }) {
    super(message);
    this.code = code;
    this.reason = details[0]?.reason ?? "";
    this.details = details;
  }
}

/** @type {(code: number, reason: string, message: string) => TownclockError} */
const ownError = (code, reason, message) => new TownclockError({ code, message, details: [{ reason }] });

/** @param {ArrayBuffer | Uint8Array} given @param {string} what */
function asBytes(given, what) {
  if (given instanceof ArrayBuffer || given instanceof Uint8Array) return new Uint8Array(given);
  throw new TypeError(`a ${what} is an ArrayBuffer or a Uint8Array, such as \`await response.arrayBuffer()\``);
}

/** @param {NonNullable<Api.OpenOptions["wasm"]>} source */
async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  // Node's `fetch` reads no file, and a bundler would try to follow an import of `node:fs`.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs/promises");
  if (files && String(source).startsWith("file:")) return WebAssembly.compile(await files.readFile(new URL(source)));
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source} cannot be fetched: HTTP ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** One instance of the module. */
class Library {
  /** @param {WebAssembly.Module} module */
  static async start(module) {
    /** @type {(start: number, length: number) => void} */
    const townclock_random = (start, length) => void crypto.getRandomValues(library.bytes(start, length));
    const instance = await WebAssembly.instantiate(module, { townclock: { townclock_random } });
    const library = new Library(/** @type {Exports} */ (instance.exports));
    return library;
  }

  /** @param {Exports} exports */
  constructor(exports) {
    this.exports = exports;
  }

  /** Good until the next call, which may grow the memory. A pointer past 2 GiB comes as a negative number.
   * @param {number} start @param {number} [length] */
  bytes(start, length) {
    return new Uint8Array(this.exports.memory.buffer, start >>> 0, length);
  }

  /** Calls the function with a copy of each input, ended by a zero byte, and then room for one number.
   * @param {Uint8Array[]} inputs @param {(...pointers: number[]) => number} call
   * @returns {[result: number, written: number]} */
  callWith(inputs, call) {
    const blocks = [...inputs, new Uint8Array(7)];
    const pointers = blocks.map((block) => this.exports.townclock_allocate(block.length + 1));
    blocks.forEach((block, index) => this.bytes(pointers[index]).set(block));
    const aligned = ((pointers[inputs.length] + 3) & ~3) >>> 0;
    const result = call(...pointers.slice(0, -1), aligned);
    const written = new DataView(this.exports.memory.buffer).getInt32(aligned, true);
    blocks.forEach((block, index) => this.exports.townclock_free_bytes(pointers[index], block.length + 1));
    return [result, written];
  }

  /** @param {number} start */
  takeText(start) {
    const text = decoder.decode(this.bytes(start, this.bytes(start).indexOf(0)));
    this.exports.townclock_free_text(start);
    return text;
  }
}

/** @implements {Omit<Api.Host, never>} */
export class Host {
  /** @type {Library | undefined} */
  #library;
  #host = 0;

  /** @param {ArrayBuffer | Uint8Array} pack @param {Api.OpenOptions} options */
  static async open(pack, { wasm = new URL("./townclock.wasm", import.meta.url) } = {}) {
    const [host, bytes] = [new Host(), asBytes(pack, "pack")];
    host.#library = await Library.start(await compile(wasm));
    host.#host = host.#run((library) => {
      const open = library.exports.townclock_open;
      const [opened, error] = library.callWith([bytes], (start, error) => open(start, bytes.length, error));
      if (!opened) throw ownError(3, "PACK_UNREADABLE", library.takeText(error));
      return opened;
    });
    return host;
  }

  /** @type {Api.Host["call"]} */
  call(method, request) {
    const texts = [`townclock.v1.${method}`, JSON.stringify(request ?? {})].map((text) => encoder.encode(text));
    return this.#run((library) => {
      const call = library.exports.townclock_call_json;
      const [reply, code] = library.callWith(texts, (...pointers) => call(this.#host, ...pointers));
      const message = JSON.parse(library.takeText(reply));
      if (code) throw new TownclockError(message);
      return message;
    });
  }

  /** @type {Api.Host["save"]} */
  save(worldId) {
    let [text, pageToken] = ["", ""];
    do {
      const chunk = this.call("WorldService/SaveWorld", { worldId, pageToken });
      text += atob(chunk.data ?? "");
      pageToken = chunk.nextPageToken ?? "";
    } while (pageToken);
    return Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  }

  /** @type {Api.Host["load"]} */
  load(worldId, bytes) {
    const save = asBytes(bytes, "save");
    for (let offset = 0; ; offset += CHUNK_BYTES) {
      const letters = Array.from(save.subarray(offset, offset + CHUNK_BYTES), (byte) => String.fromCharCode(byte));
      const hasMore = offset + CHUNK_BYTES < save.length;
      const reply = this.call("WorldService/LoadWorld", { worldId, data: btoa(letters.join("")), offset, hasMore });
      if (!hasMore) return reply;
    }
  }

  close() {
    this.#library = undefined;
  }

  /** WebAssembly cannot unwind, so a panic or a full memory leaves the instance unfit for more.
   * @template T @param {(library: Library) => T} work */
  #run(work) {
    if (!this.#library) throw ownError(9, "HOST_CLOSED", "this host is closed; open the pack again");
    try {
      return work(this.#library);
    } catch (error) {
      if (error instanceof TownclockError) throw error;
      this.close();
      throw ownError(13, "INTERNAL", `townclock has failed (${error}); open the pack again, and load a save`);
    }
  }
}
