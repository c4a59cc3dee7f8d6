import { address, badge, changed, edges, h, link, marked, pager, request, unlinked } from "./parts.js";

const PAGE = 25;
const TABS = { "": "Conflicts and supersessions", contradicts: "Conflicts", supersedes: "Supersessions", corroborates: "Agreements", elaborates: "Elaborations", unsure: "Unsure findings" };
const SIDES = { supersedes: ["Now", "Outdated"], elaborates: ["In detail", "Mentioned"] };

function wordsOf(text) {
  const words = [];
  marked(text, (word) => !words.push(word.toLowerCase()));
  return words;
}

/** For each of two texts, the numbers of its words that lie outside their longest common subsequence. */
function differences(one, other) {
  const [a, b] = [wordsOf(one), wordsOf(other)];
  const longest = Array.from({ length: a.length + 1 }, () => new Array(b.length + 1).fill(0));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  }
  const differing = [new Set(a.keys()), new Set(b.keys())];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) [differing[0].delete(i++), differing[1].delete(j++)];
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  if (longest[0][0] >= Math.min(a.length, b.length) / 2) return differing;
  // Worded quite differently, nearly all of it would be marked. The values and negations are what to compare.
  const telling = /\d|^(no|not|never|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|twelve|\w+ty)$/;
  return [a, b].map((words, side) => new Set([...words.keys()].filter((at) => telling.test(words[at]) && ![b, a][side].includes(words[at]))));
}

function card(edge) {
  const quotes = [edge.fromQuote, edge.toQuote].map(unlinked);
  const differing = edge.scope === "statement" && edge.type !== "elaborates" ? differences(...quotes) : [new Set(), new Set()];
  const ends = [[edge.fromId, edge.fromSource, edge.fromChangedAt], [edge.toId, edge.toSource, edge.toChangedAt]].map(([id, name, day], side) =>
    h("figure", {},
      h("figcaption", {}, SIDES[edge.type] && h("strong", {}, `${SIDES[edge.type][side]}: `), link("source", { id }, name), day && h("span", { class: "quiet" }, ` · ${changed(day)}`)),
      h("blockquote", {}, marked(quotes[side], (_, number) => differing[side].has(number)))));
  const state = h("span", { class: "state", role: "status" }, edge.basis === "confirmed" && "Confirmed");
  async function give(verdict) {
    try {
      await request(`/edges/${edge.id}/${verdict}`, {});
      article.dataset.verdict = verdict;
      state.textContent = verdict === "confirm" ? "Confirmed" : "Rejected. Confirm brings it back.";
      return true;
    } catch (error) {
      state.textContent = error.message;
      return false;
    }
  }
  const button = (verdict, label, key) => h("button", { onclick: () => give(verdict), "aria-keyshortcuts": key }, label);
  const article = h("article", { class: "card pair", tabindex: 0, "data-edge": edge.id, "data-verdict": edge.basis === "confirmed" && "confirm" },
    h("div", { class: "bar" }, badge(edge.type, edge.type), h("span", { class: "quiet grow" }, `${edge.scope} · ${edge.basis} · confidence ${edge.confidence}`),
      state, button("confirm", "Confirm", "c"), button("reject", "Reject", "r")),
    h("div", { class: "sides" }, ends),
    edge.reporter && h("p", { class: "quiet reason" }, `Reported by ${edge.reporter}`, edge.reason && `: ${edge.reason}`));
  return { article, give };
}

/** The findings that flag nothing until a person confirms them, in the form of wire_explore's rows. */
async function unsure(offset) {
  const all = (await request("/edges/unsure")).data;
  const flat = ({ from, to, ...edge }) => ({ ...edge, fromId: from.id, fromSource: from.source, fromQuote: from.quote, fromChangedAt: from.changedAt, toId: to.id, toSource: to.source, toQuote: to.quote, toChangedAt: to.changedAt });
  return { items: all.slice(offset, offset + PAGE).map(flat), total: all.length };
}

export async function review(parameters, signal) {
  const { type = "" } = parameters;
  const filters = [{ field: "type", operator: "in", value: type ? [type] : ["contradicts", "supersedes"] }];
  const offset = Number(parameters.offset ?? 0);
  const found = await (type === "unsure" ? unsure(offset) : edges({ filters, orderBy: "type", offset }, PAGE));
  const cards = found.items.map(card);
  cards[0]?.article.setAttribute("data-focus", "");
  addEventListener("keydown", async (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const at = cards.findIndex(({ article }) => article.contains(document.activeElement));
    const [step, verdict] = [{ j: 1, k: -1 }[event.key], { c: "confirm", r: "reject" }[event.key]];
    if (step) cards[Math.max(at + step, 0)]?.article.focus();
    else if (verdict && (await cards[at]?.give(verdict))) cards[at + 1]?.article.focus();
  }, { signal });
  const tabs = Object.entries(TABS).map(([name, label]) => h("a", { href: address("review", { type: name }), "aria-current": String(name === type) }, label));
  return [
    h("h1", {}, "Review"),
    h("p", { class: "bar tabs" }, tabs),
    cards.length
      ? h("p", { class: "quiet" }, h("kbd", {}, "j"), " and ", h("kbd", {}, "k"), " move, ", h("kbd", {}, "c"), " confirms, ", h("kbd", {}, "r"), " rejects. The agent’s next search follows your verdict.")
      : h("p", { class: "notice" }, "There is nothing of this kind to review."),
    cards.map(({ article }) => article),
    pager("review", parameters, PAGE, found.total),
  ];
}
