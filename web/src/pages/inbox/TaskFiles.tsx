import { Download, FileIcon } from "lucide-react";
import { downloadUrl } from "../../ui/fields/FileLink";
import { formatBytes } from "../../ui/format";
import type { Task } from "./wording";

/** The files that a task shows. */
export function TaskFiles({ task }: { task: Task }) {
  if (task.files.length === 0) return null;
  return (
    <section className="card" aria-label={task.signing ? "Files to sign" : "Files"}>
      <ul className="list">
        {[...new Map(task.files.map((file) => [file.id, file])).values()].map(({ id, name, size, sha256 }) => (
          <li key={id} className="task-row">
            <FileIcon className="muted" />
            <div className="task-row-text">
              <a href={downloadUrl(id, task.id)} download className="row-link">
                {name}
              </a>
              <span className="muted small">{formatBytes(size)}</span>
              {task.signing && (
                <span className="muted small task-digest">
                  SHA-256 <code>{sha256}</code>
                </span>
              )}
            </div>
            <Download className="muted" />
          </li>
        ))}
      </ul>
    </section>
  );
}
