import { type ReactNode, useEffect } from "react";

/** Names the browser's tab. */
export function usePageTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Looptrail`;
  }, [title]);
}

interface PageHeaderProps {
  /** The page's heading, and its tab's name. */
  title: string;
  /** A link above the title, to the page that lists this one. */
  back?: ReactNode;
  badge?: ReactNode;
  actions?: ReactNode;
  /** A quiet line under the title. */
  children?: ReactNode;
}

export function PageHeader({ title, back, badge, actions, children }: PageHeaderProps) {
  usePageTitle(title);
  return (
    <div className="page-header">
      <div className="page-header-text">
        {back && <div className="page-header-back">{back}</div>}
        <div className="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {children && <div className="muted">{children}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
