// Which words of two quotes differ.
import { marked as markedBy } from "./parts.js";

const WHOLE_WORDS = /([\p{L}\p{N}]+(?:[-@_/.,:'’][\p{L}\p{N}]+)*)/u; // an address or a channel's name is one
const marked = (text, wanted) => markedBy(text, wanted, WHOLE_WORDS);
const TELLING = /[\d@_]|-.*-|^(no|not|never|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|twelve|(twen|thir|for|fif|six|seven|eigh|nine)ty)$/i;

function wordsOf(text) {
  const words = [];
  marked(text, (word) => !words.push(word));
  return words;
}

/** The numbers of the words of `own` that lie outside its longest common subsequence with `other`. */
function outsideCommon(own, other) {
  const longest = Array.from({ length: own.length + 1 }, () => new Array(other.length + 1).fill(0));
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) longest[i][j] = own[i] === other[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  }
  const outside = new Set(own.keys());
  for (let i = 0, j = 0; i < own.length && j < other.length; ) {
    if (own[i] === other[j]) {
      outside.delete(i++);
      j++;
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return outside;
}

/** The quote, with a mark on what sets it apart from the likest of its rivals. `reason` is the finding's. */
export function contrasted(quote, rivals, reason = "") {
  const words = wordsOf(quote);
  const lower = (some) => some.map((word) => word.toLowerCase());
  const others = rivals.map((rival) => lower(wordsOf(rival)));
  const [closest] = others.map((other) => ({ outside: outsideCommon(lower(words), other), size: other.length })).sort((a, b) => a.outside.size - b.outside.size);
  if (!closest) return quote;
  if (words.length - closest.outside.size >= Math.max(words.length, closest.size) / 2) return marked(quote, (_, at) => closest.outside.has(at));
  // Worded quite differently, nearly all of it would be marked. Values, names and negations are what to compare.
  const [theirs, named] = [new Set(others.flat()), new Set(lower(wordsOf(reason)))];
  const isName = (word, at) => at > 0 && /^\p{Lu}./u.test(word) && !quote.includes(`: ${word}`) && !quote.includes(`${word}:`);
  const telling = words.map((word, at) => !theirs.has(word.toLowerCase()) && (TELLING.test(word) || isName(word, at)));
  const picked = words.map((word, at) => telling[at] && named.has(word.toLowerCase()));
  return marked(quote, (_, at) => (picked.includes(true) ? picked : telling)[at]);
}
