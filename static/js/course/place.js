// Where the student is in the course. The scene's view says so, and with it the address.

import { notify } from "../controls/notices.js";
import { LatestRequest } from "../state/latest-request.js";
import { openExample } from "../state/scenes.js";
import { emit, look, on, state } from "../state/store.js";
import { trustNextScene } from "./locks.js";

/** @import { LessonPage, OpenLesson, Scene, Syllabus } from "../protocol" */

export const course = {
  syllabus: /** @type {Syllabus | null} */ (null),
  /** The lesson that was fetched last. */
  lesson: /** @type {OpenLesson | null} */ (null),
  /** The choice made on each question's page. @type {WeakMap<LessonPage, number>} */
  choices: new WeakMap(),
};

/** The requests whose lesson is to be begun, and not only shown beside the scene that is there. */
const beginnings = new WeakSet();

let lessonCame = () => {};

const lessons = new LatestRequest("lesson", (reply, asked) => {
  if (reply.type === "error") {
    notify(reply.error.message, { stays: true });
    if (!beginnings.has(asked)) leave();
  }
  if (reply.type !== "lesson") return;
  course.lesson = reply;
  if (beginnings.has(asked)) turnTo(0);
  else lessonCame();
  emit("picture");
});

const syllabuses = new LatestRequest("syllabus", (reply) => {
  if (reply.type !== "syllabus") return;
  course.syllabus = reply;
  emit("picture");
});

export function fetchSyllabus() {
  syllabuses.ask({});
}

/** The open lesson and its page, once they have come. */
export function place() {
  const { lesson } = course;
  if (!lesson || lesson.listing.name !== state.scene.view.lesson) return null;
  const index = Math.min(state.scene.view.beat, lesson.pages.length - 1);
  return { lesson, index, page: lesson.pages[index] };
}

/** @param {string} name */
export function begin(name) {
  const request = { name };
  beginnings.add(request);
  lessons.ask(request);
}

/** Open a page's scene, keeping how the student likes to see things. @param {number} index */
export function turnTo(index) {
  const scene = course.lesson?.pages[index]?.scene;
  if (!scene) return;
  trustNextScene();
  openExample(scene, (fault) => fault && notify(fault.message));
}

export function leave() {
  look({ lesson: null, beat: 0 });
}

/** What the text is about. Parameters, sizes and data points are there to be played with. @param {Scene} scene */
function subject({ problem }) {
  const { kind, formula, model, name } = /** @type {Record<string, unknown>} */ ({ ...problem });
  return [kind, formula, model, name].join();
}

export function followLesson() {
  function follow() {
    const [here, name] = [place(), state.scene.view.lesson];
    // A lesson's text takes the place of the settings, which a challenge that was made from it needs.
    const isChallenge = state.scene.view.budget && state.scene.view.budget !== here?.page.scene.view.budget;
    if (here && (isChallenge || subject(here.page.scene) !== subject(state.scene))) return leave();
    if (name && !here) lessons.ask({ name });
    if (name && !course.syllabus) fetchSyllabus();
  }
  on(["open"], follow);
  lessonCame = follow;
  follow();
}
