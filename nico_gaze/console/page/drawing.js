// Rings, rays and labels, the same over the picture and on the table from above.

import { shape } from "./dom.js";

const MOST_LABELS = 60; // with more objects, only the target of a look or a hand has its name
const AXES = [0, 1];
const [BELOW, ABOVE, RIGHT, LEFT] = [[0, 1], [0, -1], [1, 0], [-1, 0]];
const OBJECT_SIDES = [BELOW, ABOVE, RIGHT, LEFT];
const FACE_SIDES = [ABOVE, RIGHT, LEFT, BELOW];
const HALF_HEIGHT = 11; // of a label, in the screen's pixels
const RULER = Object.assign(document.createElement("canvas").getContext("2d"), { font: "bold 17px system-ui, sans-serif" });

export class Drawing {
  // `box` is what it shows: left, top, width and height. `place` takes a point there.
  constructor(svg, box, place = (point) => point) {
    Object.assign(this, { svg, box, place, shapes: [], labels: [], taken: [] });
    const { width, height } = svg.getBoundingClientRect();
    this.pixel = Math.max(box[2] / (width || 1), box[3] / (height || 1));
    this.reach = [(width * this.pixel) / 2, (height * this.pixel) / 2]; // from the middle to the element's edges
  }

  ring(centre, radius, classes, attributes = {}) {
    const [cx, cy] = this.place(centre);
    this.shapes.push(shape("circle", { cx, cy, r: Math.max(radius, 5 * this.pixel), class: classes, ...attributes }));
  }

  line(points, classes) {
    this.shapes.push(shape("polyline", { points: points.map(this.place).join(" "), class: classes }));
  }

  // It takes the first side of its ring that is free. Without one it is left out, unless it `mustShow`.
  label(text, centre, radius, classes, sides = OBJECT_SIDES, mustShow = false) {
    const [x, y] = this.place(centre);
    const half = [(RULER.measureText(text).width / 2 + 3) * this.pixel, HALF_HEIGHT * this.pixel];
    const places = sides.map(([across, down]) => [x + across * (radius + half[0]), y + down * (radius + half[1])]);
    const free = places.find((place) => this.isFree(place, half));
    if (!free && !mustShow) return;
    const place = free ?? places[0];
    this.taken.push([place, half]);
    this.labels.push(shape("text", { x: place[0], y: place[1], class: classes }, text));
  }

  isFree(place, half) {
    const fits = (axis) => Math.abs(place[axis] - this.box[axis] - this.box[axis + 2] / 2) + half[axis] <= this.reach[axis];
    const isApart = ([other, otherHalf]) => AXES.some((axis) => Math.abs(place[axis] - other[axis]) >= half[axis] + otherHalf[axis] - 0.01);
    return AXES.every(fits) && this.taken.every(isApart);
  }

  objects(objects) {
    const areFew = objects.length <= MOST_LABELS;
    if (areFew) this.taken.push(...objects.map(({ centre, radius }) => [this.place(centre), [radius, radius]]));
    for (const { id, centre, radius, is_attended, is_hand_target } of objects) {
      const classes = is_attended ? "object attended" : id ? "object" : "object unnamed";
      this.ring(centre, radius, classes);
      if (is_hand_target) this.ring(centre, Math.max(radius, 5 * this.pixel) + 5 * this.pixel, "hand");
      const isTarget = is_attended || is_hand_target;
      if (id && (isTarget || areFew)) this.label(id, centre, radius, classes, OBJECT_SIDES, isTarget);
    }
  }

  people({ faces, gazes }, people, chosen) {
    const classesOf = (id) => (people.find((person) => person.id === id).is_primary ? "person primary" : "person");
    for (const { id, ray, spread } of gazes) {
      this.line(spread, `${classesOf(id)} spread`);
      this.line(ray, classesOf(id));
    }
    for (const { id, centre, radius } of faces) {
      const { name, identity } = people.find((person) => person.id === id);
      this.ring(centre, radius, `${classesOf(id)} face${id === chosen ? " chosen" : ""}`);
      const text = identity === "unconfirmed" ? `${name}: unconfirmed` : name;
      this.label(text, centre, radius, classesOf(id), FACE_SIDES, true);
    }
  }

  // Those among `hands` that make a gesture get it in words.
  hands(marks, hands = []) {
    for (const { id, bones, ray, centre, radius } of marks) {
      for (const bone of bones) this.line(bone, "hand");
      this.line(ray, "hand pointing");
      const hand = hands.find((hand) => hand.id === id);
      if (hand && !hand.is_resting) this.label(hand.doing, centre, radius, "hand", FACE_SIDES);
    }
  }

  finish() {
    this.svg.setAttribute("viewBox", this.box.join(" "));
    this.svg.style.setProperty("--pixel", `${this.pixel}px`);
    this.svg.replaceChildren(...this.shapes, ...this.labels);
  }
}

export function pointOf(event, svg) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y];
}
