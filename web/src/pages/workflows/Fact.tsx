import type { ReactNode } from "react";

/** A row of a trigger's facts, with buttons after its value. */
export function Fact({ name, actions, children }: { name: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd className="trigger-fact">
        <div>{children}</div>
        {actions}
      </dd>
    </>
  );
}
