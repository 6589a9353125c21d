// Each person and each gesture in words, and the recent looks.

import { byId, element, setChildren, setText, show } from "./dom.js";

const ROLES = { participant: "participant", unconfirmed: "unconfirmed", other: "bystander" };
const STILL_FACES = {
  PICTURE: "A face that has never moved is taken for a picture, and left out.",
  STILL_PARTICIPANT: "The participant's face has never moved. If it is a picture, give the code to the right face.",
};

const sureness = (probability) =>
  element("span", { class: "quiet" }, probability === null ? "" : `${Math.round(100 * probability)}% sure`);

function personLine({ name, identity, is_primary, doing, probability }) {
  const role = ROLES[identity] ?? (is_primary ? "" : "bystander");
  return element(
    "li",
    { class: is_primary ? "primary" : "" },
    element("strong", {}, name),
    role ? element("span", { class: `role ${identity}` }, role) : "",
    element("span", { class: "doing" }, doing),
    sureness(probability),
  );
}

const gestureLine = ({ name, doing, probability }) =>
  element("li", { class: "gesture" }, element("strong", {}, name), element("span", { class: "doing" }, doing), sureness(probability));

function absenceOf(state) {
  if (state.only_hands) return "The camera looks away from the seat, so only hands are read.";
  const isAway = state.code && !state.people.some((person) => person.is_primary);
  if (isAway) return state.hands.length ? `The face of ${state.code} is not in view.` : `${state.code} is not in view.`;
  if (state.people.length) return "";
  return state.hands.length ? "No face is in view." : "Nobody is in view.";
}

function remarkOn(state) {
  if (!state.is_live) return "Nobody can be seen without a picture.";
  return [absenceOf(state), ...state.still_faces.map((cause) => STILL_FACES[cause])].join(" ").trim();
}

function lookRow(target, looks, span) {
  const bars = looks.map(({ start, end }) => {
    const bar = element("i");
    bar.style.right = `${(-100 * end) / span}%`;
    bar.style.width = `${(100 * (end - start)) / span}%`;
    return bar;
  });
  const seconds = looks.reduce((sum, look) => sum + look.end - look.start, 0);
  return element(
    "div",
    {},
    element("span", {}, target),
    element("span", { class: "track" }, ...bars),
    element("span", { class: "quiet" }, `${seconds.toFixed(0)} s`),
  );
}

export function showLive(state) {
  if (!state) return;
  setChildren(byId("people-list"), state.people, (people) => people.map(personLine));
  const gestures = state.hands.filter((hand) => !hand.is_resting);
  setChildren(byId("gestures-list"), gestures, (hands) => hands.map(gestureLine));
  setText(byId("people-remark"), remarkOn(state));
  if (byId("looks").hidden) return;
  const targets = [...new Set(state.looks.map((look) => look.target))].sort();
  const looksAt = (target) => state.looks.filter((look) => look.target === target);
  byId("looks-rows").replaceChildren(...targets.map((target) => lookRow(target, looksAt(target), state.looks_span)));
  show(byId("no-looks"), !targets.length);
}
