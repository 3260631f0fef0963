import "./workflows.css";
import { CircleCheck, CirclePause, PencilLine } from "lucide-react";
import type { Schemas } from "../../api/client";

const standings = {
  published: { label: "Published", tone: "success", Icon: CircleCheck },
  unpublished: { label: "Unpublished", tone: "warning", Icon: CirclePause },
  draft: { label: "Draft", tone: "neutral", Icon: PencilLine },
};

export function Standing({ workflow }: { workflow: Pick<Schemas["Workflow"], "published" | "version"> }) {
  const { label, tone, Icon } =
    standings[workflow.published ? "published" : workflow.version ? "unpublished" : "draft"];
  return (
    <span className="badge" data-tone={tone}>
      <Icon /> {label}
    </span>
  );
}
