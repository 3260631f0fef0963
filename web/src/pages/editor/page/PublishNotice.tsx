import { Link } from "@tanstack/react-router";
import type { Schemas } from "../../../api/client";
import { Notice } from "../../../ui/States";
import type { Publishing } from "./usePublishing";

interface PublishNoticeProps {
  workflow: Schemas["WorkflowDetail"];
  publishing: Publishing;
}

export function PublishNotice({ workflow: { name, trigger }, publishing: { error, made } }: PublishNoticeProps) {
  if (error) {
    const explained = [412, 422].includes(error.status);
    return <Notice tone="danger">{explained ? error.message : `Publishing failed. ${error.message}`}</Notice>;
  }
  if (made === undefined) return null;
  return (
    <Notice tone="success">
      <strong>Version {made} is published.</strong>{" "}
      {trigger === "form" ? (
        <>
          People start it with{" "}
          <Link to="/forms/$name" params={{ name }}>
            its form
          </Link>
          .
        </>
      ) : (
        <>
          <Link to="/workflows/$name" params={{ name }} activeOptions={{ exact: true }}>
            Its page
          </Link>{" "}
          shows what starts it.
        </>
      )}
    </Notice>
  );
}
