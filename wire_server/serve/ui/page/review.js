import { column, inTurn, keyHelp } from "./cards.js";
import { contrasted } from "./differences.js";
import { address, badge, changed, count, h, link, request } from "./parts.js";

const KINDS = { "": "Conflicts and supersessions", contradicts: "Conflicts", supersedes: "Supersessions", corroborates: "Agreements", elaborates: "Elaborations" };
const VERDICTS = { unsure: "Unsure findings", confirmed: "Confirmed", rejected: "Rejected" };
const SIDES = { supersedes: ["Now", "Outdated"], elaborates: ["In detail", "Mentioned"] };
const SCOPES = { document: "the whole document", section: "a section" };
const BASES = { declared: "a document says so", inferred: "guessed by a rule", reviewed: "found in the audit" };
const EMPTY = { unsure: "No finding waits for you.", confirmed: "You have confirmed nothing yet.", rejected: "You have rejected nothing." };

function onlyHere({ sentences, count: all }, rivals) {
  if (!all) return h("p", { class: "quiet" }, "It has no sentence that the other lacks.");
  return [h("p", { class: "quiet" }, "Only in this one:"),
    h("ul", { class: "differences" }, sentences.map((text) => h("li", {}, contrasted(text, rivals.sentences)))),
    all > sentences.length && h("p", { class: "quiet" }, `and ${count(all - sentences.length, "more sentence")}`)];
}

function side(edge, at) {
  const [own, other] = at ? [edge.to, edge.from] : [edge.from, edge.to];
  const isCompared = edge.scope === "statement" && edge.type !== "elaborates";
  return h("figure", {},
    h("figcaption", {}, SIDES[edge.type] && h("strong", {}, `${SIDES[edge.type][at]}: `), link("source", { id: own.id }, own.source), own.changedAt && [" ", h("span", { class: "quiet whole" }, `· ${changed(own.changedAt)}`)]),
    h("blockquote", {}, isCompared ? contrasted(own.quote, [other.quote], edge.reason) : own.quote),
    edge.differences && onlyHere(edge.differences[at], edge.differences[1 - at]));
}

function card(first) {
  const state = h("span", { class: "state", role: "status" });
  const [about, body] = [h("span", { class: "bar grow" }), h("div")];
  const run = inTurn((error) => (state.textContent = error.message));
  const give = (verdict) => () => run(async () => {
    await request(`/edges/${first.id}/${verdict}`, {});
    draw((await request("/edges", { ids: [first.id] })).data.edges[0]);
  });
  const keys = { c: give("confirm"), r: give("reject"), u: give("clear") };
  const [confirm, reject, undo] = [["Confirm", "c"], ["Reject", "r"], ["Undo", "u"]].map(([label, key]) => h("button", { onclick: keys[key], "aria-keyshortcuts": key }, label));
  const article = h("article", { class: "card pair", tabindex: 0, "data-edge": first.id },
    h("div", { class: "bar" }, about, state, h("span", { class: "bar" }, confirm, reject, undo)), body);

  function draw(edge) {
    if (!edge.verdict && document.activeElement === undo) article.focus();
    article.dataset.verdict = edge.verdict ?? "";
    undo.disabled = !edge.verdict;
    state.textContent = edge.isSettled ? "Settled" : (VERDICTS[edge.verdict] ?? "");
    const isFact = edge.stands && (edge.type === "contradicts" || edge.isSettled);
    const origin = !edge.verdict && !edge.stands && edge.basis === "reviewed" ? "flags nothing now" : BASES[edge.basis];
    about.replaceChildren(badge(edge.type, edge.type), h("span", { class: "quiet" }, [SCOPES[edge.scope], origin].filter(Boolean).join(" · ")),
      h("span", { class: "quiet" }, isFact && link("fixes", { id: edge.id }, edge.isSettled ? "See the fact" : "Settle it")));
    body.replaceChildren(h("div", { class: "sides" }, side(edge, 0), side(edge, 1)),
      h("p", { class: "quiet reason" }, edge.reason, edge.reporter && ` (reported by ${edge.reporter})`));
  }
  draw(first);
  return { id: first.id, article, keys };
}

function pager({ type }, { before, total, earlier, later, edges }) {
  return (earlier || later) && h("p", { class: "bar" },
    earlier && link("review", { type, from: earlier }, "← Earlier"),
    edges.length > 0 && h("span", { class: "quiet" }, `${before + 1}–${before + edges.length} of ${total.toLocaleString("en")}`),
    later && link("review", { type, from: later }, "Later →"));
}

export async function review(parameters, signal) {
  const { type = "", ids, from = "", at = "" } = parameters;
  const wanted = type in VERDICTS ? { verdict: type } : { types: type ? [type] : ["contradicts", "supersedes"] };
  const { data } = await request("/edges", { ...wanted, ids: ids?.split(","), start: from, at });
  const tabs = Object.entries({ ...KINDS, ...VERDICTS }).map(([name, label]) => h("a", { href: address("review", { type: name }), "aria-current": String(!ids && name === type) }, label));
  return [
    h("h1", {}, "Review"),
    h("p", { class: "bar tabs" }, tabs),
    type === "unsure" && data.total > 0 && h("p", {}, "The audit was not sure of these. They flag nothing until you confirm them."),
    data.edges.length ? keyHelp({ c: "confirms", r: "rejects", u: "takes the verdict back" }) : h("p", { class: "notice" }, (!from && EMPTY[type]) || "There is nothing of this kind to review."),
    column("review", parameters, data.edges.map(card), signal),
    pager(parameters, data),
  ];
}
