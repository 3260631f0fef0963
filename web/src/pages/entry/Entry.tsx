import "./entry.css";
import type { ReactNode } from "react";
import { Brand } from "../../shell/Brand";
import { usePageTitle } from "../../ui/PageHeader";

/** The frame of a page for someone who is not signed in. */
export function Entry({ title, help, children }: { title: string; help?: ReactNode; children: ReactNode }) {
  usePageTitle(title);
  return (
    <main className="entry">
      <Brand />
      <div className="card stack">{children}</div>
      {help && <div className="entry-help stack muted small">{help}</div>}
    </main>
  );
}
