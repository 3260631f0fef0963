import { Share2 } from "lucide-react";
import { api } from "../../api/client";
import { useLiveList } from "../../api/pages";
import { ListCard } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty } from "../../ui/States";
import { ExecutionTable } from "../executions/ExecutionTable";

export function SharedPage() {
  const list = useLiveList(["executions", "shared"], (query, signal) => api.get("/me/shared", { query, signal }));
  const empty = (
    <Empty icon={Share2} title="Nothing is shared with you yet">
      When someone shares an execution with you, you can follow it here.
    </Empty>
  );
  return (
    <div className="page">
      <PageHeader title="Shared with me">Executions that others have let you read.</PageHeader>
      <ListCard list={list} of="executions" empty={empty}>
        {(executions) => <ExecutionTable executions={executions} />}
      </ListCard>
    </div>
  );
}
