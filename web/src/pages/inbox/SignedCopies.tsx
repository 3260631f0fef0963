import { Download, FileCheck } from "lucide-react";
import type { Schemas } from "../../api/client";
import { formatBytes } from "../../ui/format";
import { Loading } from "../../ui/States";
import { contentUrl, type FileRoutes } from "./FilePreview";
import type { Entry } from "./wording";

type Signed = Pick<Schemas["TaskDetail"], "id" | "signing" | "files" | "copies">;

/** Copies that are missing after this long have been deleted, or their execution has ended. */
const patience = 5 * 60_000;

/** Whether a worker is still making a signature's copies. */
function awaitsCopies({ signing, files, copies }: Signed, answer?: Entry): boolean {
  const signedJustNow = signing && answer?.decision === "signed" && Date.now() - Date.parse(answer.at) < patience;
  return signedJustNow && copies.length < files.length;
}

/** How soon to ask for copies again: quickly at first, since they usually take a moment. */
export function copiesPace(signed: Signed, answer?: Entry): number | false {
  return awaitsCopies(signed, answer) && (Date.now() - Date.parse(answer?.at ?? "") < 5000 ? 250 : 1000);
}

/** Each signed file, with the page that records who signed it and when. */
export function SignedCopies({ task, answer, from }: { task: Signed; answer?: Entry; from: FileRoutes }) {
  if (awaitsCopies(task, answer)) return <Loading label="Making the signed copy" />;
  if (task.copies.length === 0) return null;
  return (
    <section className="card" aria-label="Signed copies">
      <ul className="list">
        {task.copies.map(({ id, name, size }) => (
          <li key={id} className="task-row">
            <FileCheck className="muted" />
            <div className="task-row-text">
              <a href={contentUrl(id, { task: task.id, from })} download className="row-link">
                {name}
              </a>
              <span className="muted small">{formatBytes(size)}, with the record of the signature</span>
            </div>
            <Download className="muted" />
          </li>
        ))}
      </ul>
    </section>
  );
}
