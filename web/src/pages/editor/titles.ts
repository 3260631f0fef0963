import { stepsOf } from "./source";

/** What people call the step that a fault names by its id. */
export function titleOfStep(text: string, id: string): string {
  return stepsOf(text).find((step) => step.id === id)?.title || id;
}
