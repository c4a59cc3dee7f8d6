import { address, badge, changed, count, flags, h, link, locator, marked, request, searchForm, unlinked } from "./parts.js";

const LIMIT = 10;
const HEADINGS = /^(#{1,6} .*\n+|.*\n[=~^*#-]{3,}\n+)+(?=\S)/; // the card's own heading says them
const SMALL_WORDS = new Set("a an and are as at be by can do does for from how i in is it my of on or our the to we what when where which who why with".split(" "));
const root = (word) => word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/(?<=\p{L}{3})(ing|ed|es|s|e)$/u, "");

function card(match, roots) {
  const about = match.provenance;
  const hints = match._meta.wire.navigate;
  const edges = Object.values(hints.relationshipTypes ?? {}).reduce((sum, number) => sum + number, 0);
  const newer = (hints.supersededBy ?? []).map((one) =>
    h("p", { class: "notice supersedes" }, one.outdated ? ["Outdated: ", h("q", {}, one.outdated)] : `This ${one.scope} is outdated.`, " ", link("source", { id: one.id }, "Read the replacement")));
  return h("article", { class: "card match" },
    h("div", { class: "bar" }, h("h2", {}, link("source", { id: match.id }, about.sectionHeader ?? about.source)), flags(match), match.excerpt && badge("plain", "Excerpt")),
    h("p", { class: "quiet" }, [about.source, locator(about), about.documentDate, changed(about.changedAt), about.standingReason, `score ${match.score}`].filter(Boolean).join(" · "),
      edges > 0 && [" · ", link("graph", { id: match.id }, count(edges, "edge"))]),
    h("p", { class: "passage" }, marked(unlinked(match.content.replace(HEADINGS, "")), (word) => roots.has(root(word)))),
    newer,
    about.copies && h("p", { class: "quiet" }, `Also in ${about.copies.join(", ")}`));
}

function lead(one, roots) {
  const flag = one.standing && badge(one.standing === "disputed" ? "contradicts" : "supersedes", one.standing[0].toUpperCase() + one.standing.slice(1));
  return h("article", { class: "card lead" },
    h("p", { class: "passage" }, marked(unlinked(one.text), (word) => roots.has(root(word)))),
    h("p", { class: "bar quiet" }, link("source", { id: one.id }, [one.source, one.section, one.line ? `line ${one.line}` : locator(one), changed(one.changedAt)].filter(Boolean).join(" · ")), flag));
}

function raw(title, text) {
  const size = `${count(text.length, "character")}, about ${count(Math.round(text.length / 4), "token")}`;
  return h("section", { class: "card" }, h("h2", {}, title), h("p", { class: "quiet size" }, size), h("pre", { tabindex: 0 }, text));
}

export async function search(parameters) {
  const { q, agent } = parameters;
  const onchange = () => (location.hash = address("search", { q, agent: agent ? "" : "1" }));
  const form = searchForm("search", parameters, "Ask a question, or give a keyword",
    h("label", { class: "switch" }, h("input", { type: "checkbox", role: "switch", checked: Boolean(agent), onchange }), "What the agent receives"));
  if (!q) return [h("h1", {}, "Search"), form];
  const { data, text } = await request("/tools/search?text", agent ? { query: q } : { query: q, limit: LIMIT });
  const roots = new Set(q.split(/[^\p{L}\p{N}]+/u).filter((word) => !SMALL_WORDS.has(word.toLowerCase())).map(root));
  const found = agent
    ? [raw("As text, in Claude Desktop", text), raw("As data, in Claude Code", JSON.stringify(data))]
    : [data.note && h("p", { class: "notice" }, data.note), data.matches.map((match) => card(match, roots)),
      data.leads && [h("h2", {}, "Also in other passages"), data.leads.map((one) => lead(one, roots))]];
  return [h("h1", {}, "Search"), form, found];
}
