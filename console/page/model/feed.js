// A feed keeps asking the server one kind of question, with one under way at a time. It says when the answer is late or
// fails, and tries again until it comes.

import { ask, troubleOf } from "./api.js";
import { areAlike, state, update, watch } from "./state.js";

const LATE = 2000;
const RETRY_PAUSE = 700;

/**
 * @template {object} Question, Answer
 * @typedef {object} Feed
 * @property {"status" | "scene" | "timeline" | "changes"} what
 * @property {() => Question | null} question What the page needs now, if anything.
 * @property {() => object} [hints] They go with the question, but are no reason to ask it again.
 * @property {(answer: Answer, asked: Question) => number} take Gives the milliseconds for which the answer stays good.
 * @property {(took: number) => number} [rest] The milliseconds before even another question.
 */

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Gives a function to call when the question may have changed and the state has not.
 * @template {object} Question, Answer
 * @param {Feed<Question, Answer>} feed
 */
export function startFeed({ what, question, hints, take, rest }) {
  const troubleKey = /** @type {const} */ (`${what}Trouble`);
  /** @param {Trouble | null} trouble */
  const report = (trouble) => areAlike(trouble, state[troubleKey]) || update({ [troubleKey]: trouble });
  let wake = () => {};
  let asking = new AbortController();
  let last = { asked: /** @type {Question | null} */ (null), goodUntil: 0 };

  /** @param {Question} asked */
  async function askOnce(asked) {
    const { signal } = (asking = new AbortController());
    const late = setTimeout(() => report(state[troubleKey] ?? { kind: "late", message: "the server is slow" }), LATE);
    const outcome = await ask(what, { ...asked, ...hints?.() }, signal).then(
      (answer) => ({ answer }),
      (error) => ({ trouble: troubleOf(error) }),
    );
    clearTimeout(late);
    if (signal.aborted) return 0;
    report("trouble" in outcome && !state.tokenFault ? outcome.trouble : null);
    return "answer" in outcome ? take(/** @type {Answer} */ (outcome.answer), asked) : RETRY_PAUSE;
  }

  async function run() {
    for (;;) {
      const [asked, began] = [document.hidden || state.tokenFault ? null : question(), performance.now()];
      if (asked && (began >= last.goodUntil || !areAlike(asked, last.asked))) {
        const goodFor = await askOnce(asked);
        last = { asked, goodUntil: performance.now() + goodFor };
        if (rest) await sleep(rest(performance.now() - began));
      } else {
        const timer = asked && last.goodUntil < Infinity ? setTimeout(() => wake(), last.goodUntil - began) : 0;
        await new Promise((resolve) => (wake = () => resolve(null)));
        clearTimeout(timer);
      }
    }
  }

  // An answer about one world must never be taken for another's.
  watch(["world"], () => {
    asking.abort();
    last.goodUntil = 0;
  });
  watch("all", () => wake());
  document.addEventListener("visibilitychange", () => wake());
  void run();
  return () => wake();
}
