// How far the audit has come, and what to say to Claude next.
import { count, h, link, sayThis } from "./parts.js";

export function auditState(audit) {
  const isDone = audit.roundsLeft === 0;
  return h("section", { class: "card audit" },
    h("p", {}, audit.summary),
    audit.rounds > 0 && !isDone && h("progress", { max: 100, value: audit.percentRead, "aria-label": "Share of the text read" }),
    !isDone && h("p", {}, "Say to Claude: ", sayThis(audit.rounds ? "go on with the audit" : "audit my documents")),
    audit.unsure && h("p", {}, link("review", { type: "unsure" }, `${count(audit.unsure, "unsure finding")} to review`)));
}
