import {
  Box,
  Globe,
  Layers,
  type LucideIcon,
  OctagonX,
  PenLine,
  Signpost,
  Split,
  Timer,
  Undo2,
  UserRoundCheck,
} from "lucide-react";

const kinds = new Map<string, { name: string; Icon: LucideIcon }>([
  ["set", { name: "Set values", Icon: PenLine }],
  ["fail", { name: "Stop with an error", Icon: OctagonX }],
  ["http", { name: "Web request", Icon: Globe }],
  ["wait", { name: "Wait", Icon: Timer }],
  ["task", { name: "Task for a person", Icon: UserRoundCheck }],
  ["conditional_split", { name: "Conditional Split", Icon: Signpost }],
  ["split", { name: "Split", Icon: Split }],
  ["loop_over", { name: "Loop Over", Icon: Layers }],
  ["loop_back", { name: "Loop Back", Icon: Undo2 }],
]);

/** How a type of step is named and pictured. A plug-in's goes by its own name. */
export function kindOf(type: string): { name: string; Icon: LucideIcon } {
  return kinds.get(type) ?? { name: type, Icon: Box };
}
