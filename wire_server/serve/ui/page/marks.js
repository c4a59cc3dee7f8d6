// A document's standing, and a person's mark on it.
import { fileName, h, link, refresh, request, standing } from "./parts.js";

const WORDS = { clear: "No mark", current: "Current", preferred: "Preferred", draft: "Draft", outdated: "Outdated" };

export const statesOf = async (ids) => (await request("/documents", { ids })).data;

/** Why it is not current, with the way to what replaced it. */
export function standingOf(state) {
  if (state.standing === "current") return null;
  const reason = !(state.newer && state.reason.startsWith("superseded by")) && state.reason;
  return h("span", { class: "standing" }, standing(state.standing), " ", reason, state.newer && [reason ? "; superseded by " : "superseded by ", link("source", { id: state.newer }, fileName(state.newer))]);
}

function marker(pattern, problem) {
  return (mark) => request("/mark", { pattern, mark }).then(refresh, (error) => (problem.textContent = error.message));
}

export function markChooser(state) {
  const own = state.markedAs === state.source ? state.mark : "clear";
  const problem = h("span", { class: "state failed", role: "alert" });
  const inherited = state.mark && own === "clear" && `${WORDS[state.mark]}, by a wider mark`;
  const options = Object.entries(WORDS).map(([word, label]) => h("option", { value: word, selected: word === own }, (word === "clear" && inherited) || label));
  const onchange = (event) => marker(state.source, problem)(event.target.value);
  return h("span", {}, h("select", { "aria-label": `Your mark on ${state.source}`, "data-keep": state.source, onchange }, options), problem);
}

export async function markList() {
  const { data } = await request("/marks");
  const problem = h("span", { class: "state failed", role: "alert" });
  return data.length > 0 && h("details", { class: "card" }, h("summary", {}, `Your marks (${data.length})`),
    h("ul", { class: "counts" }, data.map((one) => h("li", {}, h("span", {}, one.pattern, h("span", { class: "quiet" }, ` · ${one.mark} since ${one.at.slice(0, 10)}`)),
      h("button", { onclick: () => marker(one.pattern, problem)("clear") }, "Undo")))), problem);
}
