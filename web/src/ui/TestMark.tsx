import { FlaskConical } from "lucide-react";

/** A test run's version is negative: it names the draft that was tried. */
export function isTest({ version }: { version: number }): boolean {
  return version < 0;
}

export function TestMark() {
  return (
    <span className="badge" data-tone="warning">
      <FlaskConical /> Test
    </span>
  );
}
