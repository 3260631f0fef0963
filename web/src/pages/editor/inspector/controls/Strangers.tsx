import { useQueries } from "@tanstack/react-query";
import { api, hasStatus } from "../../../../api/client";
import { Caution } from "../data/Caution";
import { isTemplate } from "../data/syntax";

const mostLookedUp = 20;

async function isKnown(name: string, signal: AbortSignal): Promise<boolean> {
  // Without a letter or a digit it is no name, and a browser would read dots as part of the path.
  if (!/[\p{L}\d]/u.test(name)) return false;
  return api.get("/directory/{name}", { path: { name }, signal }).then(
    ({ disabled }) => !disabled,
    (error) => (hasStatus(error, 404) ? false : Promise.reject(error)),
  );
}

/** Tells of the names that no person or group has. Publishing takes them, since they may be made later. */
export function Strangers({ names }: { names: unknown[] }) {
  const written = [...new Set(names.map(String))].filter((name) => !isTemplate(name)).slice(0, mostLookedUp);
  const answers = useQueries({
    queries: written.map((name) => ({
      queryKey: ["offers", "known", name],
      queryFn: ({ signal }: { signal: AbortSignal }) => isKnown(name, signal),
    })),
  });
  const unknown = written.filter((_, at) => answers[at]?.data === false).map((name) => `“${name}”`);
  return unknown.length > 0 && <Caution>No active person or group is called {unknown.join(" or ")}.</Caution>;
}
