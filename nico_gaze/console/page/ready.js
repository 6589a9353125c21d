// A verdict for each thing that a study needs: in colour, as a sign, and in a word.

import { byId, element, setChildren, show } from "./dom.js";

const WORDS = { green: "Good", amber: "Check", red: "Not ready" };

const needLine = ({ need, level, finding, advice }) =>
  element(
    "li",
    { "data-level": level },
    element("span", { class: `sign ${level}`, "aria-hidden": "true" }),
    element("strong", {}, need),
    element("span", {}, element("b", {}, `${WORDS[level]}. `), finding, advice ? element("em", {}, advice) : ""),
  );

export function showReadiness(state) {
  const sign = byId("ready-sign");
  show(sign, state);
  if (!state) return;
  const level = Object.keys(WORDS).findLast((level) => state.readiness.some((verdict) => verdict.level === level));
  sign.className = `sign ${level}`;
  sign.setAttribute("aria-label", WORDS[level]);
  setChildren(byId("needs"), state.readiness, (verdicts) => verdicts.map(needLine));
}
