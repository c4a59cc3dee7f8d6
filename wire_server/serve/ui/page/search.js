import { address, badge, changed, count, flags, h, link, locator, marked, noted, replacements, request, searchForm, standing, unlinked } from "./parts.js";

const LIMIT = 10;
const HEADING = /^(?:#{1,6} +(.*?) *|(.*)\n[=~^*#-]{3,})\n+(?=\S)/;
const SMALL_WORDS = new Set("a an and are as at be by can do does for from how i in is it my of on or our the to we what when where which who why with".split(" "));
const root = (word) => word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/(?<=\p{L}{3})(ing|ed|es|s|e)$/u, "");

/** The card's own heading says them. Any other line that starts with # may be a comment in code. */
function withoutHeadings(text, section = "") {
  const found = text.match(HEADING);
  return found && section.split(" > ").includes(found[1] ?? found[2].trim()) ? withoutHeadings(text.slice(found[0].length), section) : text;
}

/** The server has taken out the markup that it safely can. Only in Markdown's prose can a link lose its address too. */
function prose(text, source) {
  const isCode = /^(?: {4}|\t|\s*```|\s*~~~)/m.test(text) || !/\.(md|mdx|markdown)$/i.test(source);
  return isCode ? text : unlinked(text);
}

function card(match, roots) {
  const about = match.provenance;
  const hints = match._meta.wire.navigate;
  const edges = Object.values(hints.relationshipTypes ?? {}).reduce((sum, number) => sum + number, 0);
  const rivals = (hints.disputedBy ?? []).map((one) =>
    h("p", { class: "notice contradicts" }, h("q", {}, one.disputed), " is disputed by ", link("source", { id: one.id }, one.source), one.changedAt && ` (${changed(one.changedAt)})`, ": ", h("q", {}, one.quote)));
  return h("article", { class: "card match" },
    h("div", { class: "bar" }, h("h2", {}, link("source", { id: match.id }, about.sectionHeader ?? about.source)), flags(match), match.excerpt && badge("plain", "Excerpt")),
    h("p", { class: "quiet" }, [about.source, locator(about), about.documentDate, changed(about.changedAt), about.standingReason, `score ${match.score}`].filter(Boolean).join(" · "),
      edges > 0 && [" · ", link("graph", { id: match.id }, count(edges, "edge"))]),
    h("p", { class: "passage" }, marked(prose(withoutHeadings(match.content, about.sectionHeader), about.source), (word) => roots.has(root(word)))),
    replacements(match, ["document", "section", "statement"]),
    rivals,
    about.copies && h("p", { class: "quiet" }, `Also in ${about.copies.join(", ")}`));
}

function lead(one, roots) {
  return h("article", { class: "card lead" },
    h("p", { class: "passage" }, marked(prose(one.text, one.source), (word) => roots.has(root(word)))),
    h("p", { class: "bar quiet" }, link("source", { id: one.id }, [one.source, one.section, locator(one), changed(one.changedAt)].filter(Boolean).join(" · ")), standing(one.standing)));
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
    : [noted(data.note), data.matches.map((match) => card(match, roots)),
      data.leads && [h("h2", {}, "Also in other passages"), data.leads.map((one) => lead(one, roots))]];
  return [h("h1", {}, "Search"), form, found];
}
