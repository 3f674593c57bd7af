// Finding people and places by what somebody types: words in any order, with any case, accents and punctuation.

import { onceForEachList } from "./names.js";

/** Letters that are no plain letter with an accent. */
const PLAIN = new Map(
  Object.entries({ ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" }),
);

/** `Renée's LogCabin-07` has `renees`, `log`, `cabin` and `7`. @param {string} text */
function wordsOf(text) {
  const plain = text
    .replace(/['’‘`´ʼ]/g, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase()
    .replace(/[^ -~]/gu, (letter) => PLAIN.get(letter) ?? letter);
  return (plain.match(/\d+|[^\d\s\p{P}]+/gu) ?? []).map((word) => word.replace(/^0+(?=\d)/, ""));
}

const entriesOf = onceForEachList((things) =>
  things.map(({ id, name }) => {
    const spellings = [id, name ?? ""].map(wordsOf);
    return {
      words: spellings.flat(),
      wholes: spellings.map((words) => words.join("")),
      written: `${id} ${name ?? ""}`,
    };
  }),
);

/** @param {string} word */
const isNumber = (word) => /^\d/.test(word);

/**
 * The best first. `villager-1` finds no `villager-12`, unless no number is just 1.
 * @param {Named[]} things @param {string} search
 * @returns {{index: number, rank: number}[]}
 */
export function find(things, search) {
  if (search.trim() === "") return things.map((_, index) => ({ index, rank: 0 }));
  const wanted = wordsOf(search);
  const whole = wanted.join("");
  /** @param {boolean} areNumbersWhole */
  const findAll = (areNumbersWhole) =>
    entriesOf(things).flatMap(({ words, wholes, written }, index) => {
      /** @param {string} word */
      const has = (word) =>
        areNumbersWhole && isNumber(word) ? words.includes(word) : wholes.some((it) => it.includes(word));
      if (wanted.length > 0 ? !wanted.every(has) : !written.includes(search.trim())) return [];
      const beginsWords = wanted.every((word) => words.some((it) => it.startsWith(word)));
      return [{ index, rank: wholes.includes(whole) ? 0 : beginsWords ? 1 : 2 }];
    });
  const found = findAll(true);
  return (found.length > 0 || !wanted.some(isNumber) ? found : findAll(false)).sort(
    (one, other) => one.rank - other.rank,
  );
}
