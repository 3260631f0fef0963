import type { PartType } from "../inspector/catalogue";

/** What people look for, where a type's own words lack it. */
const synonyms: Record<string, string> = {
  task: "approve approval review human user manual form assign",
  sign: "signing",
  conditional_split: "decision switch case choose choice route exclusive gateway filter",
  split: "fork join concurrent gateway",
  loop_over: "foreach iterate repeat",
  loop_back: "retry again while until return",
  fail: "abort throw terminate",
  wait: "delay sleep pause timer",
  set: "assign calculate compute formula transform",
  file_write: "save create export report",
  file_metadata: "tag label",
  http: "api rest webhook fetch get post download",
  activity: "script function",
  email: "notify notification message",
  slack: "notify notification chat",
  ai: "llm gpt prompt",
  call: "subprocess subworkflow",
  emit: "signal publish",
  wait_for_event: "signal receive",
};

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** The types that have a word starting with each word of the search, the nearest first. */
export function typesMatching(types: PartType[], search: string): PartType[] {
  const sought = wordsOf(search);
  if (sought.length === 0) return types;
  function rank({ type, title, description, group }: PartType): number {
    if ([title.toLowerCase(), type].includes(search.trim().toLowerCase())) return 0;
    const known: string[] = [];
    for (const [at, text] of [`${title} ${type}`, synonyms[type] ?? "", `${description} ${group}`].entries()) {
      known.push(...wordsOf(`${text} ${text.replaceAll("-", "")}`));
      if (sought.every((start) => known.some((word) => word.startsWith(start)))) return at + 1;
    }
    return -1;
  }
  return types.filter((type) => rank(type) >= 0).sort((a, b) => rank(a) - rank(b));
}
