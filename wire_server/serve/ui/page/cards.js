// A column of cards that keys move along. The address keeps the one in hand, so a reload or Back returns to it.
import { address, h } from "./parts.js";

/** Each card has an `id`, its `article`, and its `keys`: what each does. A key never moves on by itself. */
export function column(view, parameters, cards, signal) {
  const inHand = cards.find(({ id }) => id === parameters.at) ?? cards[0];
  inHand?.article.setAttribute("data-focus", inHand === cards[0] ? "" : "scroll");
  for (const { id, article } of cards) {
    const remember = () => signal.aborted || history.replaceState(null, "", address(view, { ...parameters, at: id }));
    for (const event of ["focusin", "pointerdown"]) article.addEventListener(event, remember);
  }
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input[type=search], select")) return;
    const at = cards.findIndex(({ article }) => article.contains(document.activeElement));
    const step = { j: 1, k: -1 }[event.key];
    if (step) cards[Math.max(at + step, 0)]?.article.focus();
    else cards[at]?.keys[event.key]?.();
  }, { signal });
  return cards.map(({ article }) => article);
}

/** Runs a card's actions one after another, so that a quick second key cannot overtake the first. */
export function inTurn(failed) {
  let last = Promise.resolve();
  return (action) => (last = last.then(action).catch(failed));
}

export const keyHelp = (meanings) => h("p", { class: "quiet keys" }, h("kbd", {}, "j"), " and ", h("kbd", {}, "k"), " move",
  Object.entries(meanings).map(([key, meaning]) => [", ", h("kbd", {}, key), ` ${meaning}`]), ". The agent’s next search follows your word.");
