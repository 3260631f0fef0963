import type { Hint, Path } from "../contract";
import type { Catalogue } from "../inspector/catalogue";
import { lineOf, read, type Step, startsWith, stepsOf } from "../source";
import { evaluatedIn } from "../source/expressions";
import { type Found, follow, outputOf, triggerOf, variablesAt } from "./offered";
import { readsIn } from "./reads";
import { type Choice, catchAll, choosesInVain, neverLetsGo } from "./routes";

const either = (texts: string[]) =>
  new Intl.ListFormat("en", { type: "disjunction" }).format(texts.map((text) => `“${text}”`));

/** What a draft would silently do wrong, mostly since something that it reads has been changed or deleted. */
export function hintsOf(text: string, catalogue: Catalogue | undefined): Hint[] {
  if (!catalogue || read(text).error) return [];
  const steps = stepsOf(text);
  const byId = new Map(steps.map((step) => [step.key, step]));
  const trigger = triggerOf(text, catalogue);
  const stepAround = (path: Path) => steps.findLast((step) => startsWith(path, step.path));

  const hints = new Map<string, Hint>();
  function note(path: Path, message: string) {
    hints.set(`${path} ${message}`, { path, step: stepAround(path)?.id, line: lineOf(text, path), message });
  }

  const unread = new Set(steps);
  const find = (path: Path, [root, ...members]: string[]): Found => {
    if (root === "trigger") return follow(trigger, members);
    if (root === "vars") return follow(variablesAt(text, path), members);
    const [id = "", part, ...inner] = members;
    const step = byId.get(id);
    if (step) unread.delete(step);
    return step && part === "output" ? follow(outputOf(step, catalogue), inner) : undefined;
  };

  const choices = new Map<Step | undefined, Choice[]>();
  for (const evaluated of evaluatedIn(text)) {
    const { path } = evaluated;
    for (const { chain, compared } of readsIn(evaluated)) {
      const found = find(path, chain);
      if (typeof found === "string") note(path, found);
      if (typeof found !== "object" || !found.options?.length || compared.length === 0) continue;
      const { name, options } = found;
      const stray = compared.find((text) => !options.includes(text));
      if (stray !== undefined) note(path, `${name} is never “${stray}”, only ${either(options)}.`);
      const gateway = path.at(-1) === "when" ? stepAround(path) : undefined;
      choices.set(gateway, [...(choices.get(gateway) ?? []), { options, compared }]);
    }
  }

  for (const step of steps) {
    if (unread.has(step) && choosesInVain(step))
      note(step.path, "all its branches are empty, so every case goes on alike. Add a step to one, or end it.");
    if (neverLetsGo(step)) note(step.path, "it always goes back, and so fails in the end. Give it a condition.");
    const { branch, caught = [] } = catchAll(step, choices.get(step) ?? []) ?? {};
    if (branch) note(branch.path, `the branch “${branch.id}” has no condition, so it also takes ${either(caught)}.`);
  }
  return [...hints.values()].sort((a, b) => a.line - b.line);
}
