import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import { hasStatus } from "../../api/client";
import { Empty, Failed, Loading } from "../../ui/States";
import { workflowQuery } from "../workflows/queries";
import { Editor } from "./page/Editor";

export function EditorPage() {
  const { name } = useParams({ from: "/shell/workflows/$name/edit" });
  return <Loader key={name} name={name} />;
}

function Loader({ name }: { name: string }) {
  const { data, error, refetch, isFetchedAfterMount } = useQuery({ ...workflowQuery(name), refetchOnMount: "always" });
  // What another page fetched may be an older draft.
  if (data && isFetchedAfterMount) return <Editor workflow={data} />;
  if (!error) return <Loading label="Loading the draft" />;
  if (!hasStatus(error, 404)) {
    return <Failed heading="h1" title="The draft could not be loaded" error={error} onRetry={refetch} />;
  }
  const create = (
    <Link to="/new-workflow" className="button">
      New workflow
    </Link>
  );
  return (
    <Empty heading="h1" icon={SearchX} title="There is no such workflow" action={create}>
      Check the address for a slip.
    </Empty>
  );
}
