import "./account.css";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Schemas } from "../../api/client";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Failed, Loading } from "../../ui/States";
import { Time } from "../../ui/Time";

export const tokensKey = ["tokens"];

/** The API tokens of the person named, which needs an administrator; or else your own. */
export function TokenList({ owner: name }: { owner?: string }) {
  const [revoking, setRevoking] = useState<Schemas["Token"]>();
  const tokens = useQuery({
    queryKey: [...tokensKey, name],
    queryFn: ({ signal }) =>
      name ? api.get("/people/{name}/tokens", { path: { name }, signal }) : api.get("/me/tokens", { signal }),
  });

  async function revoke(id: string) {
    await (name
      ? api.delete("/people/{name}/tokens/{id}", { path: { name, id } })
      : api.delete("/me/tokens/{id}", { path: { id } }));
    await tokens.refetch();
    setRevoking(undefined);
  }

  if (tokens.isPending) return <Loading label="Loading the tokens" />;
  if (tokens.isError) {
    return <Failed title="The tokens could not be loaded" error={tokens.error} onRetry={tokens.refetch} />;
  }
  return (
    <>
      <ul className="list tokens" aria-label="API tokens">
        {tokens.data.items.length === 0 && <li className="muted">No tokens.</li>}
        {tokens.data.items.map((token) => (
          <li key={token.id} className="setting">
            <div>
              <strong>{token.name}</strong>
              <span className="muted small">
                Made <Time value={token.createdAt} /> · {token.lastUsedAt ? "last used " : "never used"}
                {token.lastUsedAt && <Time value={token.lastUsedAt} />}
              </span>
            </div>
            <Button small variant="danger" aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(token)}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
      {revoking && (
        <Dialog title={`Revoke “${revoking.name}”?`} onClose={() => setRevoking(undefined)}>
          <Form
            danger
            submitLabel="Revoke the token"
            onSubmit={() => revoke(revoking.id)}
            onCancel={() => setRevoking(undefined)}
          >
            <p>Whatever uses this token stops working at once. This cannot be undone.</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}
