import type { LoadWorldResponse, Rpcs } from "./messages.js";

export type * from "./messages.js";

/** A call was refused, or a pack cannot be opened. */
export class TownclockError extends Error {
  /** The gRPC code, such as 5 for NOT_FOUND. */
  code: number;
  /** The stable name of the cause, such as `WORLD_NOT_FOUND` or `PACK_UNREADABLE`. */
  reason: string;
  /** As in the body of an HTTP error. */
  details: object[];
}

export interface OpenOptions {
  /** `townclock.wasm`, if it is not beside this module: its URL, its bytes, or it compiled. */
  wasm?: URL | string | BufferSource | WebAssembly.Module;
}

/** Answers every unary RPC of ScheduleService and WorldService for one town, with a server's replies and saves. */
export class Host {
  private constructor();
  /** Opens a pack that `townclock build` wrote. Each host has a memory of its own. */
  static open(pack: ArrayBuffer | Uint8Array, options?: OpenOptions): Promise<Host>;
  /** Makes one call, and gives its reply at once. A refusal is thrown as a `TownclockError`. */
  call<Method extends keyof Rpcs>(method: Method, request: Rpcs[Method][0]): Rpcs[Method][1];
  /** A world's whole save, from as many calls of `SaveWorld` as it takes. */
  save(worldId: string): Uint8Array;
  /** Replaces a world by a save, or creates it from one, with as many calls of `LoadWorld` as it takes. */
  load(worldId: string, save: ArrayBuffer | Uint8Array): LoadWorldResponse;
  /** Lets go of its memory, and so of its worlds. */
  close(): void;
}
